#pragma once
// What the RDMA core says of devices and owners on kernels that predate resource tracking.

#include "base/text.h"
#include "walks/walk.h"

namespace rdmascope::untracked {

/// Names the walk after the device, and gives its row. Nothing if the options ask for another.
std::optional<Device> enter_device(Walk& walk, const Object& ib_device, const char* driver);

struct Owner {
    Number pid;
    Text comm;
};

/// The process behind an ib_qp, ib_cq or ib_srq, as far as the kernel recorded it and the dump holds it.
Owner owner_of(const Object& verbs_object);

/// Fills in what every queue's row starts with.
template <class QueueRow>
void identify(QueueRow& row, const Walk& walk, const Object& verbs_object) {
    Owner owner = owner_of(verbs_object);
    row.device = walk.device;
    row.origin = hex(verbs_object.address());
    row.pid = owner.pid;
    row.comm = std::move(owner.comm);
}

} // namespace rdmascope::untracked
