#include "base/text.h"
#include "wire/crc.h"
#include "wire/format.h"

#include <algorithm>

namespace rdmascope::wire {
namespace {

constexpr std::array transport_names{"IB", "RoCEv1", "RoCEv2", "OPA9B", "OPA16B"};
constexpr std::array start_names{"Ethernet", "IP", "GRH", "LRH", "9B", "16B"};

constexpr std::array<std::pair<Number Packet::*, Number Headers::*>, 10> extension_columns{{
    {&Packet::src_qpn, &Headers::src_qpn},
    {&Packet::qkey, &Headers::qkey},
    {&Packet::remote_addr, &Headers::remote_addr},
    {&Packet::rkey, &Headers::rkey},
    {&Packet::dma_length, &Headers::dma_length},
    {&Packet::compare, &Headers::compare},
    {&Packet::swap_add, &Headers::swap_add},
    {&Packet::imm, &Headers::imm},
    {&Packet::syndrome, &Headers::syndrome},
    {&Packet::msn, &Headers::msn},
}};

template <class Enum>
std::optional<Enum> named(std::span<const char* const> names, std::string_view name) {
    const auto found = std::find(names.begin(), names.end(), name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

/// As much of a part as the bytes hold.
Buffer part(Bytes bytes, std::size_t offset, std::size_t size) {
    const Bytes rest = bytes.subspan(std::min(offset, bytes.size()));
    return {rest.begin(), rest.begin() + std::min(size, rest.size())};
}

Text congestion_of(const Headers& headers) {
    constexpr unsigned congestion_experienced = 3;
    if (service_of(headers.opcode) == Service::cnp && opcode_name(headers.opcode))
        return "CNP";
    if (headers.route.transport == Transport::roce_v2)
        return (headers.route.traffic_class & 3U) == congestion_experienced ? Text("CE") : std::nullopt;
    if (headers.becn)
        return "BECN";
    return headers.fecn ? Text("FECN") : std::nullopt;
}

void set_route(Packet& row, const Route& route) {
    row.transport = name_of(route.transport);
    row.src = is_roce(route.transport) ? gid_text(route.sgid) : std::to_string(route.slid);
    row.dst = is_roce(route.transport) ? gid_text(route.dgid) : std::to_string(route.dlid);
    row.vlan = route.vlan;
    if (route.vlan || route.transport == Transport::ib || route.transport == Transport::opa_9b)
        row.sl = route.sl;
    if (route.global)
        row.traffic_class = route.traffic_class;
}

void set_extensions(Packet& row, const Headers& headers) {
    for (const auto& [column, member] : extension_columns)
        row.*column = headers.*member;
    if (headers.syndrome)
        row.nak = nak_name(*headers.syndrome);
}

void read_end(const Text& end, Address& gid, std::uint32_t& lid) {
    if (const auto bytes = parse_gid(end.value_or("")))
        std::copy_n(bytes->begin(), gid.size(), gid.begin());
    lid = parse_number(end.value_or("")).value_or(0);
}

Route route_of(const Packet& row, Transport transport) {
    constexpr std::uint8_t usual_hop_limit = 64;
    constexpr std::uint16_t usual_source_port = 0xc000;
    Route route{.transport = transport, .vlan = row.vlan, .hop_limit = usual_hop_limit, .udp_sport = usual_source_port};
    route.sl = row.sl.value_or(0) & 0xf;
    route.global = row.traffic_class.has_value();
    route.traffic_class = row.traffic_class.value_or(0);
    read_end(row.src, route.sgid, route.slid);
    read_end(row.dst, route.dgid, route.dlid);
    return route;
}

void set_icrc(Packet& row, const Parsed& parsed, Bytes bytes) {
    // Omni-Path adapters check and strip it, and report the result in the RHF.
    if (bytes.size() < parsed.size || is_omni_path(parsed.headers.route.transport))
        return;
    row.icrc = read_uint(bytes, parsed.size - icrc_size, icrc_size, ByteOrder::little);
    row.icrc_ok = row.icrc == icrc_of(parsed, bytes);
}

} // namespace

Packet to_row(const Parsed& parsed, Bytes bytes) {
    const Headers& headers = parsed.headers;
    const bool has_bth = parsed.header_size >= parsed.bth_offset + bth_size;
    Packet row;
    set_route(row, headers.route);
    row.opcode = headers.opcode;
    row.opcode_name = opcode_name(headers.opcode, is_omni_path(headers.route.transport));
    row.qpn = headers.dest_qpn;
    row.pkey = headers.pkey;
    if (has_bth) {
        row.psn = headers.psn;
        row.ack_request = headers.ack_request;
        row.solicited = headers.solicited;
    }
    set_extensions(row, headers);
    row.congestion = congestion_of(headers);
    row.length = parsed.size;
    row.payload_length = parsed.payload_size;
    row.first_header = name_of(parsed.start);
    row.header = part(bytes, 0, parsed.header_size);
    if (bytes.size() > parsed.header_size || parsed.payload_size == 0)
        row.payload = part(bytes, parsed.header_size, parsed.payload_size);
    set_icrc(row, parsed, bytes);
    return row;
}

std::optional<Headers> from_row(const Packet& row) {
    const auto transport = transport_named(row.transport.value_or(""));
    if (!transport || !row.opcode)
        return std::nullopt;
    Headers headers{route_of(row, *transport)};
    headers.opcode = *row.opcode;
    headers.solicited = row.solicited == 1U;
    headers.ack_request = row.ack_request == 1U;
    headers.fecn = row.congestion == "FECN";
    headers.becn = row.congestion == "BECN";
    headers.pkey = row.pkey.value_or(0);
    headers.dest_qpn = row.qpn.value_or(0);
    headers.psn = row.psn.value_or(0);
    for (const auto& [column, member] : extension_columns)
        headers.*member = row.*column;
    return headers;
}

Start start_of(Transport transport) {
    if (is_roce(transport))
        return Start::ethernet;
    if (transport == Transport::ib)
        return Start::lrh;
    return transport == Transport::opa_9b ? Start::opa_9b : Start::opa_16b;
}

bool is_ipv4(const Address& address) {
    return all_zero(Bytes(address).first(10)) && address[10] == 0xff && address[11] == 0xff;
}

std::optional<Transport> transport_named(std::string_view name) {
    return named<Transport>(transport_names, name);
}

std::optional<Start> start_named(std::string_view name) {
    return named<Start>(start_names, name);
}

const char* name_of(Transport transport) {
    return transport_names[static_cast<std::size_t>(transport)];
}

const char* name_of(Start start) {
    return start_names[static_cast<std::size_t>(start)];
}

} // namespace rdmascope::wire
