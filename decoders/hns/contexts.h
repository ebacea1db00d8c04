#pragma once
// What an hns context says of its object. The adapter's numbers for other objects are not those that `rdma` prints,
// so they go to `details`.

#include "model/completion.h"
#include "model/event.h"
#include "model/queue_pair.h"
#include "model/resource.h"

namespace rdmascope::hns {

/// Each row holds the record. A QP's `timeout` stays unknown, since hip08 and hip09 count it differently.
QueuePair queue_pair(const Record& qp_context);
CompletionQueue completion_queue(const Record& cq_context);
SharedReceiveQueue shared_receive_queue(const Record& srq_context);
EventQueue event_queue(const Record& eq_context);
MemoryRegion memory_region(const Record& mpt_entry);

} // namespace rdmascope::hns
