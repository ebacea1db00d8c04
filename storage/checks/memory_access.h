#pragma once
// Why an adapter refused an access by key, judged from the memory regions of the side that refused it.

#include "checks/first_error.h"

namespace rdmascope {

struct MemoryAccess {
    const QpEnd& through; ///< The QP on the side that owns the memory.
    bool is_remote = false;
    Number key, address, length;
    std::string_view right; ///< What it needs, as in `mrs.access`; empty for a local read.
};

/// Empty if the regions are not known, or allow it.
Diagnosis diagnose_access(Inspection& inspection, const MemoryAccess& access);

/// Whether a known list of rights, such as "LOCAL_WRITE|REMOTE_READ", lacks this one.
bool lacks_right(const Text& rights, std::string_view right);

} // namespace rdmascope
