#include "model/ring.h"

#include "model/columns.h"

namespace rdmascope {

const Table& Ring::table() const {
    static const std::vector<Column> columns{
        {"device", &Ring::device, "Device", role::key},
        {"queue", &Ring::queue, "send, recv, srq, cq, eq, rcvhdr or sdma", role::key},
        {"number", &Ring::number, "Its owner: qpn, srqn, cqn, eqn, receive context or SDMA engine", role::id},
        {"port", &Ring::port, "Only for QP 0 and 1", role::key},
        {"state", &Ring::state,
         "read; missing from the source; unstable under a live read; inferred where cursors were deduced"},
        {"slots", &Ring::slots, "Number of slots"},
        {"slot_size", &Ring::slot_size, "Bytes in a slot"},
        {"producer", &Ring::producer, "The next slot to be written", role::moving},
        {"consumer", &Ring::consumer, "The next slot to be read", role::moving},
        {"used", &Ring::used, "Slots from consumer to producer", role::moving},
    };
    static const Table table{"rings", "ring", "Rings and their cursors", make_row<Ring>, columns};
    return table;
}

} // namespace rdmascope
