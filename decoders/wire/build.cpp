#include "wire/crc.h"
#include "wire/format.h"

#include <algorithm>
#include <stdexcept>

namespace rdmascope::wire {
namespace {

void put(Buffer& out, std::uint64_t value, std::size_t size) {
    append_uint(out, value, size, ByteOrder::big);
}

void put(Buffer& out, Bytes bytes) {
    out.insert(out.end(), bytes.begin(), bytes.end());
}

std::uint16_t internet_checksum(Bytes bytes) {
    std::uint32_t sum = 0;
    for (std::size_t at = 0; at < bytes.size(); at += 2)
        sum += read_uint(bytes, at, 2, ByteOrder::big);
    while (sum > 0xffff)
        sum = (sum & 0xffff) + (sum >> 16);
    return ~sum;
}

void put_ethernet(Buffer& out, const Route& route, std::uint16_t type) {
    put(out, route.dmac);
    put(out, route.smac);
    if (route.vlan) {
        put(out, ethertype::vlan, 2);
        put(out, (route.sl & 7U) << 13 | (*route.vlan & 0xfff), 2);
    }
    put(out, type, 2);
}

void put_ipv4(Buffer& out, const Route& route, std::size_t following) {
    constexpr std::uint16_t dont_fragment = 0x4000;
    const std::size_t start = out.size();
    put(out, 0x4500U | route.traffic_class, 2);
    put(out, ipv4_size + following, 2);
    put(out, route.ip_id, 2);
    put(out, dont_fragment, 2);
    put(out, route.hop_limit << 8 | next_is_udp, 2);
    put(out, 0, 2);
    put(out, Bytes(route.sgid).last(4));
    put(out, Bytes(route.dgid).last(4));
    const std::uint16_t checksum = internet_checksum(Bytes(out).subspan(start));
    out[start + 10] = checksum >> 8;
    out[start + 11] = checksum;
}

/// A GRH, or an IPv6 header.
void put_grh(Buffer& out, const Route& route, std::uint8_t next, std::size_t following) {
    put(out, 6U << 28 | route.traffic_class << 20 | (route.flow_label & 0xfffff), 4);
    put(out, following, 2);
    put(out, next << 8 | route.hop_limit, 2);
    put(out, route.sgid);
    put(out, route.dgid);
}

void put_roce_v2(Buffer& out, const Route& route, std::size_t following) {
    if (is_ipv4(route.dgid)) {
        put_ethernet(out, route, ethertype::ipv4);
        put_ipv4(out, route, udp_size + following);
    } else {
        put_ethernet(out, route, ethertype::ipv6);
        put_grh(out, route, next_is_udp, udp_size + following);
    }
    put(out, route.udp_sport, 2);
    put(out, roce_v2_port, 2);
    put(out, udp_size + following, 2);
    put(out, 0, 2); // RoCE leaves the UDP checksum out.
}

void put_lrh(Buffer& out, const Route& route, std::size_t following) {
    put(out, route.vl << 4, 1);
    put(out, route.sl << 4 | (route.global ? lnh_global : lnh_local), 1);
    put(out, route.dlid, 2);
    put(out, (lrh_size + following) / 4, 2);
    put(out, route.slid, 2);
}

void put_lrh_16b(Buffer& out, const Headers& headers, std::size_t following) {
    constexpr std::uint32_t l2_is_16b = 2;
    const Route& route = headers.route;
    const auto word = [&](std::uint64_t value) { append_uint(out, value, 4, ByteOrder::little); };
    const std::size_t quadwords = (lrh_16b_size + following + tail_16b_size) / 8;
    word((route.slid & 0xfffff) | (quadwords & 0x7ff) << 20 | std::uint32_t{headers.becn} << 31);
    word((route.dlid & 0xfffff) | (route.vl & 0x1fU) << 20 | std::uint32_t{headers.fecn} << 28 | l2_is_16b << 29);
    word((route.global ? l4_global : l4_local) | (route.slid >> 20 & 0xf) << 8 | (route.dlid >> 20 & 0xf) << 12 |
         std::uint32_t{headers.pkey} << 16);
    word(0);
}

/// All that precedes the BTH. `following` counts from the BTH to the end of the ICRC.
Buffer route_headers(const Headers& headers, std::size_t following) {
    const Route& route = headers.route;
    Buffer out;
    if (route.transport == Transport::roce_v2) {
        put_roce_v2(out, route, following);
        return out;
    }
    const bool has_grh = route.global || route.transport == Transport::roce_v1;
    if (route.transport == Transport::roce_v1)
        put_ethernet(out, route, ethertype::roce_v1);
    else if (route.transport == Transport::opa_16b)
        put_lrh_16b(out, headers, following + (has_grh ? grh_size : 0));
    else
        put_lrh(out, route, following + (has_grh ? grh_size : 0));
    if (has_grh)
        put_grh(out, route, next_is_bth, following);
    return out;
}

void put_bth(Buffer& out, const Headers& headers, std::size_t padding) {
    const bool is_16b = headers.route.transport == Transport::opa_16b;
    put(out, headers.opcode, 1);
    put(out, headers.solicited << 7 | (headers.migrated && !is_16b) << 6 | padding << 4, 1);
    put(out, is_16b ? 0 : headers.pkey, 2);
    put(out, is_16b ? headers.migrated << 7 : headers.fecn << 7 | headers.becn << 6, 1);
    put(out, headers.dest_qpn, 3);
    put(out, std::uint32_t{headers.ack_request} << 31 | (headers.psn & psn_mask(headers.route.transport)), 4);
}

Buffer extension_headers(const Headers& headers) {
    const unsigned present = extensions_of(headers.opcode, is_omni_path(headers.route.transport));
    Buffer out;
    for (const ExtensionField& field : extension_fields) {
        if ((present & field.extension) == 0)
            continue;
        put(out, 0, field.reserved_before);
        append_uint(out, (headers.*field.member).value_or(0), field.size, order_of(field));
    }
    if (present & extension::kdeth)
        out.resize(tid_rdma_size);
    return out;
}

/// Wireshark marks a zero UDP checksum over IPv6 as an error. The ICRC does not cover it.
void set_udp_checksum(Buffer& packet, const Parsed& parsed) {
    const std::size_t udp = parsed.bth_offset - udp_size;
    Buffer covered;
    put(covered, parsed.headers.route.sgid);
    put(covered, parsed.headers.route.dgid);
    put(covered, packet.size() - udp, 4);
    put(covered, next_is_udp, 4);
    put(covered, Bytes(packet).subspan(udp));
    const std::uint16_t sum = internet_checksum(covered);
    const std::uint16_t checksum = sum == 0 ? 0xffff : sum;
    packet[udp + 6] = checksum >> 8;
    packet[udp + 7] = checksum;
}

} // namespace

Buffer build_headers(const Headers& headers, std::size_t payload_size) {
    const Buffer extensions = extension_headers(headers);
    const std::size_t unpadded = bth_size + extensions.size() + payload_size + icrc_size;
    const std::size_t padding =
        headers.route.transport == Transport::opa_16b ? -(unpadded + tail_16b_size) % 8 : -unpadded % 4;
    Buffer out = route_headers(headers, unpadded + padding);
    put_bth(out, headers, padding);
    put(out, extensions);
    return out;
}

Buffer build_packet(const Headers& headers, std::size_t payload_size, Bytes payload) {
    Buffer bytes = build_headers(headers, payload_size);
    put(bytes, payload.first(std::min(payload.size(), payload_size)));
    const std::optional<Parsed> parsed = parse(bytes, start_of(headers.route.transport));
    if (!parsed || parsed->payload_size != payload_size)
        throw std::logic_error("a packet was built with more payload than its headers can declare");
    bytes = completed(*parsed, std::move(bytes));
    if (headers.route.transport == Transport::roce_v2 && !is_ipv4(headers.route.dgid))
        set_udp_checksum(bytes, *parsed);
    return bytes;
}

Buffer completed(const Parsed& parsed, Buffer bytes) {
    bytes.resize(parsed.size - icrc_size);
    // How 16B computes its ICRC is not public.
    const bool is_16b = parsed.headers.route.transport == Transport::opa_16b;
    append_uint(bytes, is_16b ? 0 : icrc_of(parsed, bytes), icrc_size, ByteOrder::little);
    return bytes;
}

} // namespace rdmascope::wire
