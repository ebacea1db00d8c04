#pragma once
// hfi1's two ways to send: DMA engines, and contexts that the CPU writes to. The meaning of each member is beside its
// column in send_engine.cpp.

#include "model/row.h"

namespace rdmascope {

struct SdmaEngine : Row {
    Text device;
    Number engine;
    Text state;
    Number depth, pending, cpu, ring_full, errors;

    const Table& table() const override;
};

struct SdmaDescriptor : Row {
    Text device;
    Number engine, seq, slot;
    Text state;
    Number address, length, is_first, is_last;

    const Table& table() const override;
};

struct SendContext : Row {
    Text device;
    Number send_context, hw_context;
    Text type, flags;
    Number credits, fill, free, newly_freed, in_flight;

    const Table& table() const override;
};

} // namespace rdmascope
