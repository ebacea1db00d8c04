#include "hns/requests.h"

#include "base/text.h"
#include "layout/catalog.h"
#include "model/verbs.h"

#include <array>

namespace rdmascope::hns {
namespace {

constexpr std::size_t header_size = 32;
constexpr std::uint64_t sges_in_wqe = 2;

void add_buffer(WorkRequest& row, Bytes sge) {
    Record record = make_record("hns_roce_v2_wqe_data_seg", sge);
    if (!row.local_addr) {
        row.local_addr = record["addr"];
        row.lkey = record["lkey"];
    }
    row.records.push_back(std::move(record));
}

void add_extended(WorkRequest& row, const Record& wqe, std::uint64_t count, const ring::Slots& extended) {
    for (std::uint64_t i = 0; i < std::min(count, extended.count()); ++i)
        add_buffer(row, extended[wqe["msg_start_sge_idx"] + i]);
}

void add_inline(WorkRequest& row, const Record& wqe, Bytes tail, const std::optional<ring::Slots>& extended) {
    const std::uint64_t length = wqe["msg_len"];
    const std::uint64_t sges = (length + sge_size - 1) / sge_size;
    if (wqe["inl_type"] == 0 && length <= tail.size())
        row.payload.emplace(tail.begin(), tail.begin() + static_cast<std::ptrdiff_t>(length));
    else if (wqe["inl_type"] != 0 && extended && sges <= extended->count())
        row.payload.emplace(extended->run(wqe["msg_start_sge_idx"], sges)).resize(length);
}

void add_connected(WorkRequest& row, const Record& wqe, Bytes tail, const std::optional<ring::Slots>& extended) {
    const std::string opcode = row.opcode.value_or("");
    row.fenced = wqe["so"] | wqe["fence"]; // The kernel sets `so`.
    // A request leaves the words that it does not use as the slot's last one had them.
    if (verbs::has_remote_address(opcode)) {
        row.remote_addr = wqe["va"];
        row.rkey = wqe["rkey"];
    } else if (opcode.ends_with("_INV")) {
        row.rkey = wqe["inv_key"];
    } else if (opcode == "REG_MR" || opcode == "BIND_MW") {
        row.rkey = wqe["rkey"];
    }
    if (!opcode.starts_with("SEND") && !verbs::has_remote_address(opcode)) {
        row.length = row.num_sge = std::nullopt;
    } else if (opcode.starts_with("ATOMIC") && tail.size() >= 2 * sge_size) {
        add_buffer(row, tail);
        const Record& operands =
            row.records.emplace_back(make_record("hns_roce_wqe_atomic_seg", tail.subspan(sge_size)));
        row.swap_add = operands["fetchadd_swap_data"];
        row.compare = opcode == "ATOMIC_CMP_AND_SWP" ? Number(operands["cmp_data"]) : std::nullopt;
    } else if (wqe["inline"] != 0) {
        row.is_inline = 1;
        row.num_sge = 0;
        add_inline(row, wqe, tail, extended);
    } else if (tail.size() >= sges_in_wqe * sge_size) {
        row.is_inline = 0;
        for (std::uint64_t i = 0; i < std::min(wqe["sge_num"], sges_in_wqe); ++i)
            add_buffer(row, tail.subspan(i * sge_size));
        if (extended && wqe["sge_num"] > sges_in_wqe)
            add_extended(row, wqe, wqe["sge_num"] - sges_in_wqe, *extended);
    }
}

void add_datagram(WorkRequest& row, const Record& wqe, const std::optional<ring::Slots>& extended) {
    // The library's inline bit is where a connected WQE has it, and its data may take the place of the SGE count.
    row.is_inline = make_record("hns_roce_v2_rc_send_wqe", wqe.bytes)["inline"];
    row.dest_qpn = wqe["dqpn"];
    row.qkey = wqe["qkey"];
    row.dgid = gid_text(wqe.bytes_of("dgid"));
    if (row.is_inline == 1U)
        row.num_sge = 0;
    else if (extended)
        add_extended(row, wqe, wqe["sge_num"], *extended);
}

} // namespace

std::string request_opcode_name(std::uint64_t wqe_opcode) {
    constexpr std::array names{"SEND",
                               "SEND_WITH_INV",
                               "SEND_WITH_IMM",
                               "RDMA_WRITE",
                               "RDMA_WRITE_WITH_IMM",
                               "RDMA_READ",
                               "ATOMIC_CMP_AND_SWP",
                               "ATOMIC_FETCH_AND_ADD",
                               "MASKED_ATOMIC_CMP_AND_SWP",
                               "MASKED_ATOMIC_FETCH_AND_ADD",
                               "REG_MR",
                               "LOCAL_INV",
                               "BIND_MW"};
    return wqe_opcode < names.size() ? names.at(wqe_opcode) : std::to_string(wqe_opcode);
}

WorkRequest send_request(Bytes wqe, bool is_datagram, const std::optional<ring::Slots>& extended) {
    const Record record = make_record(is_datagram ? "hns_roce_v2_ud_send_wqe" : "hns_roce_v2_rc_send_wqe",
                                      slice(wqe, 0, is_datagram ? send_size : header_size));
    WorkRequest row;
    row.records = {record};
    row.queue = "send";
    row.opcode = request_opcode_name(record["opcode"]);
    row.length = record["msg_len"];
    row.num_sge = record["sge_num"];
    row.signalled = record["cqe"];
    row.solicited = record["se"];
    if (row.opcode->ends_with("_IMM"))
        row.imm = record["immtdata"];
    if (is_datagram)
        add_datagram(row, record, extended);
    else
        add_connected(row, record, wqe.subspan(header_size), extended);
    return row;
}

WorkRequest receive_request(Bytes sges) {
    constexpr std::uint64_t end_marker = 0x80000000;
    WorkRequest row;
    row.queue = "recv";
    row.opcode = "RECV";
    std::uint64_t total = 0;
    for (std::size_t offset = 0; offset + sge_size <= sges.size(); offset += sge_size) {
        const Record sge = make_record("hns_roce_v2_wqe_data_seg", sges.subspan(offset));
        if (sge["len"] == 0 || (sge["len"] == end_marker && sge["addr"] == 0))
            break;
        total += sge["len"];
        add_buffer(row, sge.bytes);
    }
    row.length = total;
    row.num_sge = row.records.size();
    return row;
}

} // namespace rdmascope::hns
