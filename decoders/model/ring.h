#pragma once
// The shape and cursors of a ring. Its entries are rows of their own tables, joined by `slot`. The meaning of each
// member is beside its column in ring.cpp.

#include "model/row.h"

namespace rdmascope {

struct Ring : Row {
    Text device, queue;
    Number number, port;
    Text state;
    Number slots, slot_size, producer, consumer, used;

    const Table& table() const override;
};

} // namespace rdmascope
