#pragma once
// sif's descriptors as rows of the neutral model. Each row holds its record; its number is its place in a table, which
// the record does not say.

#include "model/completion.h"
#include "model/event.h"
#include "model/queue_pair.h"
#include "model/resource.h"

namespace rdmascope::sif {

/// A psif_qp_state as verbs names it.
std::string qp_state_name(std::uint64_t code);

/// From a `psif_qp`, a `psif_query_qp` or a `psif_qp_core`.
QueuePair queue_pair(const Record& context);
/// From a `psif_cq_hw`.
CompletionQueue completion_queue(const Record& descriptor);
/// From a `psif_eq_hw`.
EventQueue event_queue(const Record& descriptor);
/// From a `psif_rq_hw` or a `psif_xrq_hw`.
SharedReceiveQueue shared_receive_queue(const Record& descriptor);
/// From a `psif_key`.
MemoryRegion memory_region(const Record& key);

} // namespace rdmascope::sif
