#pragma once
// Software devices (rxe, rdmavt) keep verbs' own completion structs in their rings: ib_wc for the kernel's queues, and
// ib_uverbs_wc for a process's.

#include "walks/walk.h"

#include <unordered_map>

namespace rdmascope {

/// QP numbers by the address of their ib_qp. An old ib_wc may point to a QP that is gone, so it is never followed.
using QpNumbers = std::unordered_map<std::uint64_t, std::uint64_t>;

/// Holds the record. Verbs leaves the opcode and length of an error undefined, so they and `side` stay unknown.
Completion software_completion(Record wc, const QpNumbers& qp_numbers);

} // namespace rdmascope
