#include "model/event.h"

#include "model/columns.h"

namespace rdmascope {

const Table& EventQueue::table() const {
    static const std::vector<Column> columns{
        {"device", &EventQueue::device, "Device", role::key},
        {"eqn", &EventQueue::eqn, "The adapter's number", role::id},
        {"type", &EventQueue::type, "What it carries: completion, async, command, ...", role::key},
        {"depth", &EventQueue::depth, "Entries that it holds"},
        {"pending", &EventQueue::pending, "Events not yet handled", role::moving},
        {"irq", &EventQueue::irq, "Interrupt"},
    };
    static const Table table{"eqs", "eq", "Event queues", make_row<EventQueue>, columns};
    return table;
}

const Table& Event::table() const {
    static const std::vector<Column> columns{
        {"device", &Event::device, "Device", role::key},
        {"eqn", &Event::eqn, "Event queue", role::id},
        {"seq", &Event::seq, "Order in the ring or log, oldest first", role::incidental},
        {"slot", &Event::slot, "Slot in the ring", role::key},
        {"state", &Event::state, "pending, consumed or logged"},
        {"type", &Event::type, "The adapter's code", role::hex},
        {"name", &Event::name, "The code's name"},
        {"object", &Event::object, "The adapter's number for the object"},
        {"object_kind", &Event::object_kind, "qp, cq, srq, eq, port, ..."},
        {"subtype", &Event::subtype, "The adapter's finer code", role::hex | role::minor},
        {"severity", &Event::severity, "error, warning or info"},
        {"family", &Event::family, "Whose codes these are", role::minor},
        {"time", &Event::time, "When it was logged, as the log gives it", role::minor},
        {"host", &Event::host, "Host that logged it", role::sensitive | role::minor},
    };
    static const Table table{"events", "event", "Events in rings and logs", make_row<Event>, columns};
    return table;
}

} // namespace rdmascope
