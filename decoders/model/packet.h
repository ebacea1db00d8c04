#pragma once
// Packets: still held by an adapter's driver, or read from a capture file. The meaning of each member is beside its
// column in packet.cpp.

#include "model/row.h"

namespace rdmascope {

struct Packet : Row {
    Text device;
    Number ctxt, seq, slot;
    Text state;
    Number opcode;
    Text opcode_name;
    Number qpn, psn, length;
    Real time;
    Text direction, transport, src, dst;
    Number frame, payload_length;
    Text nak, congestion;
    Number retransmission, icrc_ok, icrc, src_qpn, qkey, pkey, ack_request, solicited;
    Number remote_addr, rkey, dma_length, compare, swap_add, imm, syndrome, msn;
    Number vlan, sl, traffic_class, rhf;
    Text first_header;
    Blob header, payload;

    const Table& table() const override;
};

} // namespace rdmascope
