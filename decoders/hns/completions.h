#pragma once
// What an hns adapter writes: CQEs, and the entries of its two kinds of event queue.

#include "model/completion.h"
#include "model/event.h"
#include "ring/owned.h"

namespace rdmascope::hns {

/// CQEs and send WQEs have their owner in bit 7, events in bit 31. Both are 1 on the first lap.
extern const ring::OwnerRule entry_owner;
extern const ring::OwnerRule event_owner;

/// A `logged` row that holds the hns_roce_v2_cqe.
Completion completion(const Record& cqe);

/// A `logged` row with what an asynchronous event's code alone settles.
Event event_of_type(std::uint64_t type);

/// A `logged` row that holds the hns_roce_aeqe or hns_roce_ceqe. The latter has no code, so its `type` is unknown.
Event event(const Record& eqe);

ring::Contents<Completion> read_completions(const ring::Slots& slots, std::uint64_t consumer);
ring::Contents<Event> read_events(const char* type, const ring::Slots& slots, std::uint64_t consumer);

} // namespace rdmascope::hns
