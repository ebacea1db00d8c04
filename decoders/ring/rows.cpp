#include "ring/rows.h"

namespace rdmascope::ring {

void set_cursors(Ring& ring, const Cursors& cursors) {
    ring.slots = cursors.slots;
    ring.consumer = cursors.consumer % cursors.slots;
    ring.producer = (cursors.consumer % cursors.slots + cursors.used) % cursors.slots;
    ring.used = cursors.used;
}

Ring ring_of_image(const char* queue, const Slots& slots, Number producer) {
    Ring ring;
    ring.queue = queue;
    ring.state = "inferred";
    ring.slots = slots.count();
    ring.slot_size = slots.stride();
    ring.producer = producer;
    return ring;
}

} // namespace rdmascope::ring
