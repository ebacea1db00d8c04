#include "model/packet_join.h"

#include "model/columns.h"

namespace rdmascope {

const Table& PacketJoin::table() const {
    constexpr unsigned row_id = role::incidental | role::minor;
    static const std::vector<Column> columns{
        {"frame", &PacketJoin::frame, "The packet's number in the capture file", role::id},
        {"psn", &PacketJoin::psn, "Its sequence number"},
        {"sender_snapshot", &PacketJoin::sender_snapshot, "The snapshot with the QP that sent it"},
        {"sender_device", &PacketJoin::sender_device, "That QP's device"},
        {"sender_qpn", &PacketJoin::sender_qpn, "Its number"},
        {"receiver_snapshot", &PacketJoin::receiver_snapshot, "The snapshot with the QP that it went to"},
        {"receiver_device", &PacketJoin::receiver_device, "That QP's device"},
        {"receiver_qpn", &PacketJoin::receiver_qpn, "Its number"},
        {"wr_id", &PacketJoin::wr_id, "The send request that it carries or answers", role::wide},
        {"request_opcode", &PacketJoin::request_opcode, "That request's opcode"},
        {"request_state", &PacketJoin::request_state, "outstanding or done"},
        {"basis", &PacketJoin::basis, "What fits besides the QP numbers: address, or for some QP only psn"},
        {"packet", &PacketJoin::packet, "Its id in packets", row_id},
        {"sender", &PacketJoin::sender, "The sender's id in qps", row_id},
        {"receiver", &PacketJoin::receiver, "The receiver's id in qps", row_id},
        {"request_snapshot", &PacketJoin::request_snapshot, "The snapshot with the request", row_id},
        {"request", &PacketJoin::request, "The request's id in work_requests", row_id},
    };
    static const Table table{"packet_joins", "packet_join", "The QPs and requests of captured packets",
                             make_row<PacketJoin>, columns};
    return table;
}

} // namespace rdmascope
