#pragma once
// hfi1 receive contexts, and how processes map their buffers. The meaning of each member is beside its column in
// receive_context.cpp.

#include "model/row.h"

namespace rdmascope {

struct ReceiveContext : Row {
    Text device;
    Number ctxt;
    Text type, mode;
    Number depth, pending;
    Text comm;
    Number send_context, eager_buffers, eager_buffer_size;

    const Table& table() const override;
};

struct UserMapping : Row {
    Text device;
    Number ctxt;
    Text buffer;
    Number buffer_index, pid;
    Text comm, verdict;
    Number length, user_address, physical, bus, mapped;

    const Table& table() const override;
};

} // namespace rdmascope
