#include "hns/completions.h"

#include "hns/requests.h"
#include "layout/catalog.h"
#include "model/event_kind.h"
#include "model/verbs.h"

#include <algorithm>
#include <array>

namespace rdmascope::hns {
namespace {

constexpr std::array<EventKind, 17> event_kinds{{
    {"PATH_MIG", "info", "qp"},
    {"PATH_MIG_FAILED", "error", "qp"},
    {"COMM_EST", "info", "qp"},
    {"SQ_DRAINED", "info", "qp"},
    {"WQ_CATAS_ERROR", "error", "qp"},
    {"INV_REQ_LOCAL_WQ_ERROR", "error", "qp"},
    {"LOCAL_WQ_ACCESS_ERROR", "error", "qp"},
    {"SRQ_LIMIT_REACH", "warning", "srq"},
    {"SRQ_LAST_WQE_REACH", "info", "qp"},
    {"SRQ_CATAS_ERROR", "error", "srq"},
    {"CQ_ACCESS_ERROR", "error", "cq"},
    {"CQ_OVERFLOW", "error", "cq"},
    {"CQ_ID_INVALID", "error", "cq"},
    {"DB_OVERFLOW", "warning"},
    {"FLR", "warning"},
    {"XRCD_VIOLATION", "error", "qp"},
    {"INVALID_XRCETH", "error", "qp"},
}};

void set_send(Completion& row, const Record& cqe) {
    constexpr std::uint64_t atomic_size = 8;
    const std::string opcode = request_opcode_name(cqe["opcode"]);
    row.opcode = opcode;
    if (row.status == "SUCCESS" && opcode == "RDMA_READ")
        row.byte_len = cqe["byte_cnt"];
    else if (row.status == "SUCCESS" && opcode.find("ATOMIC") != std::string::npos)
        row.byte_len = atomic_size;
}

void set_receive(Completion& row, const Record& cqe) {
    const std::string opcode = cqe.name_of("recv_opcode").value_or("");
    row.opcode = opcode == "RDMA_WRITE_IMM" ? "RECV_RDMA_WITH_IMM" : "RECV";
    row.byte_len = cqe["byte_cnt"];
    if (opcode.ends_with("_IMM"))
        row.imm = cqe["rkey_immtdata"];
    if (opcode == "SEND_WITH_INV")
        row.detail("invalidated_rkey", cqe["rkey_immtdata"]);
    if (const Number sender = cqe.find("rmt_qpn"); sender != 0U)
        row.src_qpn = sender;
}

} // namespace

const ring::OwnerRule entry_owner{true, [](Bytes slot) { return read_bits(slot, 7, 1, ByteOrder::little) != 0; },
                                  all_zero};
const ring::OwnerRule event_owner{true, [](Bytes slot) { return read_bits(slot, 31, 1, ByteOrder::little) != 0; },
                                  all_zero};

Completion completion(const Record& cqe) {
    Completion row;
    row.family = "hns";
    row.state = entry_state::logged;
    row.records = {cqe};
    row.qpn = cqe["lcl_qpn"];
    row.wqe_index = cqe["wqe_idx"];
    row.side = cqe["s_r"] != 0 ? "recv" : "send";
    row.status = verbs::hardware_status_name(cqe["status"]);
    // The driver passes on no vendor code for a flush, and nothing says that a flush's opcode is filled in.
    const bool is_flush = row.status == "WR_FLUSH_ERR";
    if (row.status != "SUCCESS" && !is_flush)
        row.vendor_err = cqe["sub_status"];
    if (row.side == "send" && !is_flush)
        set_send(row, cqe);
    else if (row.status == "SUCCESS")
        set_receive(row, cqe);
    else if (row.side == "recv")
        row.opcode = "RECV";
    return row;
}

Event event_of_type(std::uint64_t type) {
    return named_event("hns", type, *layout_named("hns_roce_aeqe")->find("event_type")->names, event_kinds);
}

Event event(const Record& eqe) {
    Event row;
    if (eqe.layout->name() == "hns_roce_ceqe") {
        row.family = "hns";
        row.state = entry_state::logged;
        row.name = "COMP";
        row.severity = "info";
        row.object_kind = "cq";
        row.object = eqe["cqn"];
    } else {
        row = event_of_type(eqe["event_type"]);
        row.subtype = eqe["sub_type"];
        if (row.object_kind)
            row.object = eqe["event_queue_num"];
    }
    row.records = {eqe};
    return row;
}

ring::Contents<Completion> read_completions(const ring::Slots& slots, std::uint64_t consumer) {
    return ring::read_owned(slots, consumer, entry_owner,
                            [](Bytes slot) { return completion(make_record("hns_roce_v2_cqe", slot)); });
}

ring::Contents<Event> read_events(const char* type, const ring::Slots& slots, std::uint64_t consumer) {
    return ring::read_owned(slots, consumer, event_owner, [&](Bytes slot) { return event(make_record(type, slot)); });
}

} // namespace rdmascope::hns
