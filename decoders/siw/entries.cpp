#include "siw/entries.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace rdmascope::siw {
namespace {

constexpr std::uint64_t most_buffers = 6;

/// In the order of siw_opcode.
std::string opcode_name(std::uint64_t opcode) {
    constexpr std::array names{"RDMA_WRITE",
                               "RDMA_READ",
                               "RDMA_READ_WITH_INV",
                               "SEND",
                               "SEND_WITH_IMM",
                               "SEND_WITH_INV",
                               "ATOMIC_FETCH_AND_ADD",
                               "ATOMIC_CMP_AND_SWP",
                               "RECV",
                               "READ_RESPONSE",
                               "LOCAL_INV",
                               "REG_MR"};
    return opcode < names.size() ? names.at(opcode) : std::to_string(opcode);
}

/// Every kind of entry has the low byte of its flags in one place.
bool waits(Bytes slot) {
    constexpr std::size_t flags_offset = 8;
    return slice(slot, flags_offset, 1).front() != 0;
}

void add_buffers(WorkRequest& row, const Record& wqe) {
    row.num_sge = wqe["num_sge"];
    if (row.num_sge > most_buffers)
        return;
    std::uint64_t length = 0;
    for (std::uint64_t index = 0; index < row.num_sge; ++index)
        length += wqe[fmt::format("sge[{}].length", index)];
    row.length = length;
    if (row.num_sge > 0U && (row.queue == "recv" || row.is_inline == 0U)) {
        row.local_addr = wqe["sge[0].laddr"];
        row.lkey = wqe["sge[0].lkey"];
    }
}

void describe_send(WorkRequest& row, const Record& sqe) {
    enum Flag : std::uint8_t { is_inline = 2, signalled = 4, solicited = 8, fence = 0x10 };
    constexpr std::size_t inline_offset = 40;
    const std::string opcode = opcode_name(sqe["opcode"]);
    row.opcode = opcode;
    if (const std::uint64_t flags = sqe["flags"]; flags != 0) {
        row.is_inline = (flags & is_inline) != 0;
        row.signalled = (flags & signalled) != 0;
        row.solicited = (flags & solicited) != 0;
        row.fenced = (flags & fence) != 0;
    }
    if (opcode != "SEND")
        row.rkey = sqe["rkey"];
    if (opcode.starts_with("RDMA_"))
        row.remote_addr = sqe["raddr"];
    if (opcode != "LOCAL_INV" && opcode != "REG_MR")
        add_buffers(row, sqe);
    const Bytes room = Bytes(sqe.bytes).subspan(std::min(inline_offset, sqe.bytes.size()));
    if (row.is_inline == 1U && row.length <= room.size())
        row.payload = Buffer(room.begin(), room.first(row.length.value_or(0)).end());
}

} // namespace

Completion completion(const Record& cqe) {
    Completion row;
    row.records = {cqe};
    row.family = "siw";
    row.state = entry_state::logged;
    row.wr_id = cqe["id"];
    row.status = cqe.name_of("status").value_or("GENERAL_ERR");
    row.opcode = opcode_name(cqe["opcode"]);
    row.side = row.opcode == "RECV" ? "recv" : "send";
    if (row.status == "SUCCESS")
        row.byte_len = cqe["bytes"];
    if (cqe["qp_id"] <= UINT32_MAX)
        row.qpn = cqe["qp_id"];
    return row;
}

WorkRequest request(const Record& wqe) {
    WorkRequest row;
    row.records = {wqe};
    row.wr_id = wqe["id"];
    row.queue = wqe.layout->name() == "siw_rqe" ? "recv" : "send";
    if (row.queue == "send") {
        describe_send(row, wqe);
    } else {
        row.opcode = "RECV";
        add_buffers(row, wqe);
    }
    return row;
}

ring::Cursors cursors_from_consumer(const ring::Slots& slots, std::uint64_t consumer) {
    ring::Cursors cursors{slots.count(), consumer, 0};
    while (cursors.used < cursors.slots && waits(slots[cursors.producer()]))
        ++cursors.used;
    return cursors;
}

ring::Cursors cursors_from_producer(const ring::Slots& slots, std::uint64_t producer) {
    std::uint64_t used = 0;
    while (used < slots.count() && waits(slots[producer - used - 1]))
        ++used;
    return ring::Cursors::behind(producer, used, slots.count());
}

} // namespace rdmascope::siw
