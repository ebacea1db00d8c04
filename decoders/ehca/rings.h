#pragma once
// ehca's ring rules. Completions and events have a toggle bit, which is 1 on the first lap. A ring's size need not be a
// power of two, so a position is a slot and a toggle, never a counter.

#include "model/sink.h"
#include "ring/slots.h"

namespace rdmascope::ehca {

/// The byte of an entry whose top bit is the toggle.
enum class ToggleByte : std::uint8_t { event = 0, completion = 59 };

/// Entries wait from the slot `consumer` on. Throws a `malformed` Error if that is outside the ring.
ring::Cursors cursors_by_toggle(const ring::Slots& slots, ToggleByte where, std::uint64_t consumer, bool toggle);

/// With no consumer to start from: the slot at which the toggle changes.
std::uint64_t producer_by_toggle(const ring::Slots& slots, ToggleByte where);

/// As for `Family`.
bool read_ring_image(const LayoutPtr& entry, std::size_t stride, Bytes image, Sink& sink);

} // namespace rdmascope::ehca
