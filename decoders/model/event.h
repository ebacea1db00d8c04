#pragma once
// An event queue, and its entries. The meaning of each member is beside its column in event.cpp.

#include "model/row.h"

namespace rdmascope {

struct EventQueue : Row {
    Text device;
    Number eqn;
    Text type;
    Number depth, pending, irq;

    const Table& table() const override;
};

struct Event : Row {
    Text device;
    Number eqn, seq, slot;
    Text state;
    Number type;
    Text name;
    Number object;
    Text object_kind;
    Number subtype;
    Text severity, family, time, host;

    const Table& table() const override;
};

} // namespace rdmascope
