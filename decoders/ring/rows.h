#pragma once
// A ring as rows: one Ring, and its entries in order.

#include "model/ring.h"
#include "model/sink.h"
#include "ring/slots.h"

namespace rdmascope::ring {

/// Sets the ring's size and cursors.
void set_cursors(Ring& ring, const Cursors& cursors);

/// The Ring of a raw image, which says nothing of its consumer.
Ring ring_of_image(const char* queue, const Slots& slots, Number producer);

/// Hands over an image's Ring, and then its entries from the producer round, with `seq` and `slot` set. Their `state`
/// stays unknown. `decode` takes a slot's number, and gives an optional row: nothing if it was never written.
template <class Decode>
void add_image(Sink& sink, const char* queue, const Slots& slots, Number producer, const Decode& decode) {
    sink.add(ring_of_image(queue, slots, producer));
    std::uint64_t seq = 0;
    for (const Place& place : Cursors{slots.count(), producer.value_or(0), 0}.places()) {
        if (auto row = decode(place.slot)) {
            row->seq = seq++;
            row->slot = place.slot;
            sink.add(*row);
        }
    }
}

} // namespace rdmascope::ring
