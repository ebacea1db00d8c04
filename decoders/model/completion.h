#pragma once
// A completion queue, and its entries. The meaning of each member is beside its column in completion.cpp.

#include "model/row.h"

namespace rdmascope {

struct CompletionQueue : Row {
    Text device;
    Number cqn, hw_cqn, depth, pending, pid;
    Text comm;
    Number users, eqn, ctxn;
    Text poll_context;
    Number overflowed;

    const Table& table() const override;
};

struct Completion : Row {
    Text device;
    Number cqn, hw_cqn, seq, slot;
    Text state;
    Number qpn;
    Text status, opcode, side;
    Number wr_id, byte_len, vendor_err, wqe_index, port, srqn, src_qpn;
    Number imm;
    Text family, time, host, peer, reporter;

    const Table& table() const override;
};

} // namespace rdmascope
