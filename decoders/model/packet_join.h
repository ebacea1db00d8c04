#pragma once
// What a captured packet has to do with the queues in the same store. The meaning of each member is beside its column
// in packet_join.cpp.

#include "model/row.h"

namespace rdmascope {

struct PacketJoin : Row {
    Number frame, psn;
    Number sender_snapshot;
    Text sender_device;
    Number sender_qpn, receiver_snapshot;
    Text receiver_device;
    Number receiver_qpn, wr_id;
    Text request_opcode, request_state, basis;
    Number packet, sender, receiver, request_snapshot, request;

    const Table& table() const override;
};

} // namespace rdmascope
