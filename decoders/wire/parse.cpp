#include "base/error.h"
#include "wire/format.h"

#include <algorithm>
#include <fmt/core.h>

namespace rdmascope::wire {
namespace {

/// Each step reads one header at `at_`, and says whether the packet turned out to be RDMA.
class Parser {
public:
    Parser(Bytes bytes, Start start) : bytes_(bytes) { parsed_.start = start; }

    std::optional<Parsed> run() { return first_header() ? std::optional(parsed_) : std::nullopt; }

private:
    bool has(std::size_t size) const { return at_ + size <= bytes_.size(); }
    std::uint64_t big(std::size_t offset, std::size_t size) const {
        return read_uint(bytes_, at_ + offset, size, ByteOrder::big);
    }
    std::uint32_t little(std::size_t bit, unsigned width) const {
        return read_bits(bytes_, at_ * 8 + bit, width, ByteOrder::little);
    }
    void copy(std::size_t offset, std::span<std::uint8_t> into) const {
        const Bytes from = slice(bytes_, at_ + offset, into.size());
        std::copy(from.begin(), from.end(), into.begin());
    }

    bool first_header() {
        switch (parsed_.start) {
        case Start::ethernet:
            return ethernet();
        case Start::ip:
            return has(1) && (big(0, 1) >> 4 == 4 ? ipv4() : ipv6());
        case Start::grh:
            return roce_v1();
        case Start::lrh:
            return lrh(Transport::ib);
        case Start::opa_9b:
            return lrh(Transport::opa_9b);
        case Start::opa_16b:
            return lrh_16b();
        }
        return false;
    }

    bool ethernet() {
        if (!has(14))
            return false;
        copy(0, route_.dmac);
        copy(6, route_.smac);
        at_ += 12;
        for (; has(6) && (big(0, 2) == ethertype::vlan || big(0, 2) == ethertype::outer_vlan); at_ += 4) {
            route_.sl = big(2, 2) >> 13;
            route_.vlan = big(2, 2) & 0xfff;
        }
        const std::uint64_t type = big(0, 2);
        at_ += 2;
        if (type == ethertype::roce_v1)
            return roce_v1();
        return type == ethertype::ipv4 ? ipv4() : type == ethertype::ipv6 && ipv6();
    }

    bool ipv4() {
        if (!has(ipv4_size) || big(0, 1) >> 4 != 4 || big(9, 1) != next_is_udp)
            return false;
        const std::size_t size = (big(0, 1) & 0xf) * 4;
        const bool is_fragment = (big(6, 2) & 0x3fff) != 0;
        if (size < ipv4_size || is_fragment)
            return false;
        route_.global = true;
        route_.traffic_class = big(1, 1);
        route_.ip_id = big(4, 2);
        route_.hop_limit = big(8, 1);
        route_.sgid[10] = route_.sgid[11] = route_.dgid[10] = route_.dgid[11] = 0xff;
        copy(12, std::span(route_.sgid).last(4));
        copy(16, std::span(route_.dgid).last(4));
        parsed_.network_offset = at_;
        at_ += size;
        return udp();
    }

    bool ipv6() { return has(grh_size) && big(0, 1) >> 4 == 6 && grh(next_is_udp) && udp(); }

    bool udp() {
        if (!has(udp_size) || big(2, 2) != roce_v2_port)
            return false;
        route_.transport = Transport::roce_v2;
        route_.udp_sport = big(0, 2);
        parsed_.size = at_ + big(4, 2);
        at_ += udp_size;
        return bth();
    }

    bool roce_v1() {
        route_.transport = Transport::roce_v1;
        parsed_.size = at_ + grh_size + big(4, 2);
        return grh(next_is_bth) && bth();
    }

    /// A GRH has the shape of an IPv6 header.
    bool grh(std::uint8_t next) {
        if (big(6, 1) != next)
            return false;
        route_.global = true;
        route_.traffic_class = big(0, 2) >> 4;
        route_.flow_label = big(1, 3) & 0xfffff;
        route_.hop_limit = big(7, 1);
        copy(8, route_.sgid);
        copy(24, route_.dgid);
        parsed_.network_offset = at_;
        at_ += grh_size;
        return true;
    }

    bool lrh(Transport transport) {
        route_.transport = transport;
        route_.vl = big(0, 1) >> 4;
        route_.sl = big(1, 1) >> 4;
        route_.dlid = big(2, 2);
        route_.slid = big(6, 2);
        parsed_.size = (big(4, 2) & (transport == Transport::ib ? 0x7ff : 0xfff)) * 4;
        const std::uint64_t next = big(1, 1) & 3;
        at_ += lrh_size;
        return (next == lnh_local || (next == lnh_global && grh(next_is_bth))) && bth();
    }

    bool lrh_16b() {
        route_.transport = Transport::opa_16b;
        route_.slid = little(0, 20) | little(72, 4) << 20;
        route_.dlid = little(32, 20) | little(76, 4) << 20;
        route_.vl = little(52, 5);
        headers_.becn = little(31, 1);
        headers_.fecn = little(60, 1);
        headers_.pkey = little(80, 16);
        parsed_.size = std::max<std::size_t>(little(20, 11) * 8, tail_16b_size) - tail_16b_size;
        const std::uint32_t next = little(64, 8);
        at_ += lrh_16b_size;
        if (next == l4_management)
            return management_16b();
        return (next == l4_local || (next == l4_global && grh(next_is_bth))) && bth();
    }

    /// Two QP numbers stand in for the BTH and DETH.
    bool management_16b() {
        constexpr std::size_t padding = 3;
        parsed_.bth_offset = at_;
        headers_.opcode = opcode_of(Service::ud, Operation::send_only);
        headers_.dest_qpn = big(1, 3);
        headers_.src_qpn = big(5, 3);
        at_ += 8;
        return payload(padding);
    }

    bool bth() {
        if (!has(bth_size))
            throw Error(ProblemKind::truncated, "the packet ends before its BTH does");
        const bool is_16b = route_.transport == Transport::opa_16b;
        parsed_.bth_offset = at_;
        headers_.opcode = big(0, 1);
        headers_.solicited = big(1, 1) >> 7;
        headers_.migrated = is_16b ? big(4, 1) >> 7 : big(1, 1) >> 6 & 1;
        if (!is_16b) {
            headers_.pkey = big(2, 2);
            headers_.fecn = big(4, 1) >> 7;
            headers_.becn = big(4, 1) >> 6 & 1;
        }
        headers_.dest_qpn = big(5, 3);
        headers_.ack_request = big(8, 1) >> 7;
        headers_.psn = big(8, 4) & psn_mask(route_.transport);
        const std::size_t padding = big(1, 1) >> 4 & (is_16b ? 7 : 3);
        at_ += bth_size;
        extensions();
        return payload(padding);
    }

    void extensions() {
        const unsigned present = extensions_of(headers_.opcode, is_omni_path(route_.transport));
        for (const ExtensionField& field : extension_fields) {
            if ((present & field.extension) == 0)
                continue;
            at_ += field.reserved_before;
            if (has(field.size))
                headers_.*field.member = read_uint(bytes_, at_, field.size, order_of(field));
            at_ += field.size;
        }
        if (present & extension::kdeth)
            at_ = parsed_.bth_offset + bth_size + tid_rdma_size;
    }

    bool payload(std::size_t padding) {
        if (parsed_.size < at_ + padding + icrc_size)
            throw Error(ProblemKind::malformed,
                        fmt::format("the packet declares {} bytes, but its headers, padding and ICRC need {}",
                                    parsed_.size, at_ + padding + icrc_size));
        parsed_.header_size = at_;
        parsed_.payload_size = parsed_.size - icrc_size - padding - at_;
        return true;
    }

    Bytes bytes_;
    std::size_t at_ = 0;
    Parsed parsed_;
    Headers& headers_ = parsed_.headers;
    Route& route_ = parsed_.headers.route;
};

} // namespace

std::optional<Parsed> parse(Bytes bytes, Start start) {
    return Parser(bytes, start).run();
}

} // namespace rdmascope::wire
