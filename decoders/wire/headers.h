#pragma once
// The headers of one InfiniBand, RoCE or Omni-Path packet as plain values, and the way from bytes to them and back.

#include "model/packet.h"
#include "wire/opcodes.h"

#include <array>

namespace rdmascope::wire {

enum class Transport : std::uint8_t { ib, roce_v1, roce_v2, opa_9b, opa_16b };

/// The header that a packet's bytes start with.
enum class Start : std::uint8_t { ethernet, ip, grh, lrh, opa_9b, opa_16b };

using Mac = std::array<std::uint8_t, 6>;
/// A GID. An IPv4 address is mapped: ::ffff:192.0.2.1.
using Address = std::array<std::uint8_t, 16>;

/// Everything before the BTH.
struct Route {
    Transport transport = Transport::roce_v2;
    Mac smac{}, dmac{};
    Number vlan;
    std::uint32_t slid = 0, dlid = 0;
    std::uint8_t sl = 0; ///< Or the VLAN priority.
    std::uint8_t vl = 0; ///< Or Omni-Path's SC.
    bool global = false; ///< Has a GRH or an IP header, as RoCE always does.
    Address sgid{}, dgid{};
    std::uint8_t traffic_class = 0, hop_limit = 0;
    std::uint32_t flow_label = 0;
    std::uint16_t ip_id = 0, udp_sport = 0;
};

struct Headers {
    Route route;
    std::uint8_t opcode = 0;
    bool solicited = false, migrated = false, fecn = false, becn = false, ack_request = false;
    std::uint16_t pkey = 0xffff;
    std::uint32_t dest_qpn = 0;
    std::uint32_t psn = 0; ///< 24 bits; 31 on Omni-Path.

    // Parsing sets those that the opcode calls for and the bytes reach. Building writes zero for a missing one.
    Number ee_context, qkey, src_qpn, xrc_srqn, flush_flags, kdeth;
    Number remote_addr, rkey, dma_length, swap_add, compare; ///< `rkey` is also the key that a send invalidates.
    Number syndrome, msn, original, imm;
};

/// A packet's headers and where its parts lie. The sizes are those that the headers declare: the bytes may end sooner.
struct Parsed {
    Headers headers;
    Start start = Start::ethernet;
    std::size_t network_offset = 0; ///< Of the GRH or IP header, if `route.global`.
    std::size_t bth_offset = 0;
    std::size_t header_size = 0;
    std::size_t payload_size = 0; ///< Without padding.
    std::size_t size = 0;         ///< Up to and with the ICRC.
};

/// None if the bytes are some other protocol. Throws a `truncated` Error if they are RDMA but end before the BTH
/// does, and a `malformed` one if the declared length cannot hold the headers.
std::optional<Parsed> parse(Bytes bytes, Start start);

/// A row with every column that the headers settle. `header` and `payload` are what `bytes` holds of each; the ICRC
/// is checked if `bytes` reaches it.
Packet to_row(const Parsed& parsed, Bytes bytes);

/// The other way, for a row that has lost its bytes: what it has no column for is zero. None if it lacks the opcode.
std::optional<Headers> from_row(const Packet& row);

/// The headers alone, from `start_of` the transport, with lengths and padding for that much payload.
Buffer build_headers(const Headers& headers, std::size_t payload_size);

/// The whole packet, up to and with its ICRC. `payload` is filled up with zeros to `payload_size`.
Buffer build_packet(const Headers& headers, std::size_t payload_size, Bytes payload = {});

/// Fills up a packet's first bytes with zeros to its declared size, and gives it the ICRC of the result.
Buffer completed(const Parsed& parsed, Buffer bytes);

constexpr bool is_omni_path(Transport transport) {
    return transport == Transport::opa_9b || transport == Transport::opa_16b;
}

constexpr bool is_roce(Transport transport) {
    return transport == Transport::roce_v1 || transport == Transport::roce_v2;
}

constexpr std::uint32_t psn_mask(Transport transport) {
    return is_omni_path(transport) ? 0x7fffffff : 0xffffff;
}

Start start_of(Transport transport);
bool is_ipv4(const Address& address);

/// As the columns `transport` and `first_header` spell them.
std::optional<Transport> transport_named(std::string_view name);
std::optional<Start> start_named(std::string_view name);
const char* name_of(Transport transport);
const char* name_of(Start start);

} // namespace rdmascope::wire
