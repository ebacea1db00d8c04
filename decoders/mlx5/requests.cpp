#include "mlx5/requests.h"

#include "base/error.h"
#include "base/text.h"
#include "layout/catalog.h"
#include "model/verbs.h"
#include "ring/ledger.h"

#include <array>

namespace rdmascope::mlx5 {
namespace {

constexpr std::array<std::pair<std::uint64_t, const char*>, 12> verbs_opcodes{{
    {0x01, "SEND_WITH_INV"},
    {0x08, "RDMA_WRITE"},
    {0x09, "RDMA_WRITE_WITH_IMM"},
    {0x0a, "SEND"},
    {0x0b, "SEND_WITH_IMM"},
    {0x0e, "TSO"},
    {0x10, "RDMA_READ"},
    {0x11, "ATOMIC_CMP_AND_SWP"},
    {0x12, "ATOMIC_FETCH_AND_ADD"},
    {0x14, "MASKED_ATOMIC_CMP_AND_SWP"},
    {0x15, "MASKED_ATOMIC_FETCH_AND_ADD"},
    {0x18, "BIND_MW"},
}};

void add_buffer(WorkRequest& row, Record segment) {
    if (row.num_sge == 0U) {
        row.local_addr = segment["addr"];
        row.lkey = segment["lkey"];
    }
    row.num_sge = row.num_sge.value_or(0) + 1;
    row.length = row.length.value_or(0) + segment["length"];
    row.records.push_back(std::move(segment));
}

/// Takes a send's segments in turn.
class SendReader {
public:
    SendReader(Bytes wqe, WorkRequest& row) : wqe_(wqe), row_(row) {}

    void read(Service service, const std::string& opcode) {
        if (service == Service::xrc)
            row_.detail("xrc_srqn", take("mlx5_wqe_xrc_seg")["xrc_srqn"]);
        if (service == Service::datagram || service == Service::dynamic || service == Service::ipoib)
            take_address(service);
        if (service == Service::ipoib)
            offset_ += segment_size;
        const std::uint64_t header = service == Service::ipoib || service == Service::ethernet ? skip_ethernet() : 0;
        if (verbs::has_remote_address(opcode)) {
            const Record& remote = take("mlx5_wqe_raddr_seg");
            row_.remote_addr = remote["raddr"];
            row_.rkey = remote["rkey"];
        }
        if (opcode.starts_with("MASKED")) // Its operands vary in size.
            return;
        if (opcode.starts_with("ATOMIC")) {
            const Record& operands = take("mlx5_wqe_atomic_seg");
            row_.swap_add = operands["swap_add"];
            row_.compare = opcode == "ATOMIC_CMP_AND_SWP" ? Number(operands["compare"]) : std::nullopt;
        }
        row_.length = header;
        take_data();
    }

private:
    const Record& take(const char* type, std::size_t size = segment_size) {
        row_.records.push_back(make_record(type, slice(wqe_, offset_, size)));
        offset_ += size;
        return row_.records.back();
    }

    void take_address(Service service) {
        constexpr std::size_t extended_size = 48;
        const bool is_extended = make_record("mlx5_av", slice(wqe_, offset_, segment_size))["ext"] != 0;
        const Record& address = take("mlx5_av", is_extended ? extended_size : segment_size);
        row_.dest_qpn = address["dqpn"];
        if (service != Service::dynamic)
            row_.qkey = address["key.qkey.qkey"];
        if (is_extended && address["grh"] != 0)
            row_.dgid = gid_text(address.bytes_of("rgid"));
        // On RoCE, which has a MAC address, the same bits are the UDP port.
        if (!is_extended || all_zero(address.bytes_of("rmac")))
            row_.dlid = address["rlid"];
    }

    /// Gives the size of the packet header that the segment holds.
    std::uint64_t skip_ethernet() {
        constexpr std::size_t size_offset = 12;
        constexpr std::uint64_t size_mask = 0x3ff;
        const std::uint64_t header = read_uint(wqe_, offset_ + size_offset, 2, ByteOrder::big) & size_mask;
        skip(size_offset + 2 + header);
        return header;
    }

    void take_data() {
        constexpr std::size_t count_size = 4;
        row_.num_sge = 0;
        row_.is_inline = 0;
        while (offset_ < wqe_.size()) {
            Record segment = make_record("mlx5_wqe_data_seg", slice(wqe_, offset_, segment_size));
            if (segment["is_inline"] == 0) {
                add_buffer(row_, std::move(segment));
                offset_ += segment_size;
                continue;
            }
            const Bytes data = slice(wqe_, offset_ + count_size, segment["length"]);
            row_.is_inline = 1;
            row_.length = row_.length.value_or(0) + data.size();
            Buffer& payload = row_.payload ? *row_.payload : row_.payload.emplace();
            payload.insert(payload.end(), data.begin(), data.end());
            skip(count_size + data.size());
        }
    }

    void skip(std::size_t bytes) { offset_ += (bytes + segment_size - 1) / segment_size * segment_size; }

    Bytes wqe_;
    WorkRequest& row_;
    std::size_t offset_ = segment_size;
};

std::uint64_t blocks_of(const Record& control) {
    return (control["size"] + block_size - 1) / block_size;
}

} // namespace

std::string request_opcode_name(std::uint64_t wqe_opcode) {
    for (const auto& [code, name] : verbs_opcodes)
        if (code == wqe_opcode)
            return name;
    for (const Enumerator& known : layout_named("mlx5_wqe_ctrl_seg")->find("opcode")->names->values)
        if (known.value == wqe_opcode)
            return known.name;
    return std::to_string(wqe_opcode);
}

WorkRequest send_request(Bytes wqe, Service service) {
    constexpr std::uint64_t asks_for_completion = 2;
    const Record control = make_record("mlx5_wqe_ctrl_seg", slice(wqe, 0, segment_size));
    const std::string opcode = request_opcode_name(control["opcode"]);
    const Text fence = control.name_of("fm");
    WorkRequest row;
    row.records = {control};
    row.queue = "send";
    row.opcode = opcode;
    row.qpn = control["qpn"];
    row.wqe_index = control["wqe_index"];
    row.slot_count = blocks_of(control);
    row.signalled = control["ce"] >= asks_for_completion;
    row.solicited = control["se"];
    row.fenced = fence == "FENCE" || fence == "SMALL_AND_FENCE";
    if (opcode.ends_with("_IMM"))
        row.imm = control["imm"];
    if (opcode == "SEND_WITH_INV" || opcode == "UMR")
        row.rkey = control["imm"];
    const bool moves_data = opcode.starts_with("SEND") || opcode == "TSO" || verbs::has_remote_address(opcode);
    if (service == Service::unknown || !moves_data)
        return row;
    try {
        SendReader(slice(wqe, 0, control["size"]), row).read(service, opcode);
    } catch (const Error&) {
        row.length = row.num_sge = std::nullopt;
        row.detail("damaged", "its segments do not fit its size");
    }
    return row;
}

WorkRequest receive_request(Bytes segments) {
    WorkRequest row;
    row.queue = "recv";
    row.opcode = "RECV";
    row.length = row.num_sge = 0;
    for (std::size_t offset = 0; offset + segment_size <= segments.size(); offset += segment_size) {
        Record segment = make_record("mlx5_wqe_data_seg", segments.subspan(offset));
        if (segment["byte_count"] == 0 && segment["addr"] == 0)
            break;
        add_buffer(row, std::move(segment));
    }
    return row;
}

std::vector<Extent> find_sends(const ring::Slots& blocks, std::uint64_t producer, std::uint64_t hw_qpn) {
    ring::require_power_of_two(blocks.count());
    std::vector<Extent> found;
    for (std::uint64_t age = blocks.count(); age > 0;) {
        const std::uint64_t counter = producer - age;
        const Record control = make_record("mlx5_wqe_ctrl_seg", blocks[counter]);
        const std::uint64_t length = blocks_of(control);
        const bool is_first = control["wqe_index"] == counter % ring::index_modulus && control["qpn"] == hw_qpn &&
                              length > 0 && length <= age;
        if (is_first)
            found.push_back({counter, length});
        age -= is_first ? length : 1;
    }
    return found;
}

} // namespace rdmascope::mlx5
