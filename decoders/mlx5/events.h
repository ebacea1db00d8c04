#pragma once
// mlx5's EQEs, alone and in a ring.

#include "model/event.h"
#include "ring/owned.h"

namespace rdmascope::mlx5 {

/// A `logged` row with what an event's code alone settles.
Event event_of_type(std::uint64_t type);

/// A `logged` row that holds the mlx5_eqe.
Event event(const Record& eqe);

ring::Contents<Event> read_events(const ring::Slots& slots, std::uint64_t consumer);
void add_event_image(Sink& sink, const ring::Slots& slots);

} // namespace rdmascope::mlx5
