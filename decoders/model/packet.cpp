#include "model/packet.h"

#include "model/columns.h"

namespace rdmascope {

const Table& Packet::table() const {
    static const std::vector<Column> columns{
        {"device", &Packet::device, "Device", role::key},
        {"ctxt", &Packet::ctxt, "hfi1 receive context; NULL from a capture file", role::id},
        {"seq", &Packet::seq, "Order in the ring or file, oldest first", role::incidental},
        {"slot", &Packet::slot, "Slot in the ring", role::key},
        {"state", &Packet::state, "pending, consumed, stale or captured"},
        {"opcode", &Packet::opcode, "BTH opcode", role::hex},
        {"opcode_name", &Packet::opcode_name, "Its name"},
        {"qpn", &Packet::qpn, "Destination QP"},
        {"psn", &Packet::psn, "Packet sequence number"},
        {"length", &Packet::length, "Bytes on the wire"},
        {"time", &Packet::time, "Seconds since 1970, or since boot in a trace"},
        {"direction", &Packet::direction, "in or out", role::minor},
        {"transport", &Packet::transport, "IB, RoCEv1, RoCEv2, OPA9B or OPA16B", role::minor},
        {"src", &Packet::src, "Source address or LID", role::sensitive},
        {"dst", &Packet::dst, "Destination address or LID", role::sensitive},
        {"rhf", &Packet::rhf, "hfi1 receive header flags", role::wide | role::minor},
        {"header", &Packet::header, "The headers, from the first one that the source holds",
         role::sensitive | role::minor},
        {"payload", &Packet::payload, "The data after them", role::sensitive | role::minor},
    };
    static const Table table{"packets", "packet", "Packets in receive queues, traces and capture files",
                             make_row<Packet>, columns};
    return table;
}

} // namespace rdmascope
