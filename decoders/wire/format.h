#pragma once
// The sizes, codes and positions that parsing and building share.

#include "wire/headers.h"

namespace rdmascope::wire {

inline constexpr std::size_t lrh_size = 8, lrh_16b_size = 16, grh_size = 40, ipv4_size = 20, udp_size = 8,
                             bth_size = 12, icrc_size = 4, vcrc_size = 2;
/// A 16B packet ends with one more byte after its ICRC.
inline constexpr std::size_t tail_16b_size = 1;
/// Every TID RDMA header is this long after the BTH, whatever it holds.
inline constexpr std::size_t tid_rdma_size = 36;

inline constexpr std::uint16_t roce_v2_port = 4791;
inline constexpr std::uint8_t next_is_udp = 17, next_is_bth = 0x1b;
inline constexpr std::uint8_t lnh_local = 2, lnh_global = 3;
inline constexpr std::uint8_t l4_management = 8, l4_local = 9, l4_global = 10;

namespace ethertype {
inline constexpr std::uint16_t ipv4 = 0x0800, ipv6 = 0x86dd, roce_v1 = 0x8915, vlan = 0x8100, outer_vlan = 0x88a8;
} // namespace ethertype

struct ExtensionField {
    unsigned extension;
    Number Headers::*member;
    std::size_t size;
    std::size_t reserved_before = 0;
};

/// In the order of the wire.
inline constexpr std::array<ExtensionField, 18> extension_fields{{
    {extension::rdeth, &Headers::ee_context, 3, 1},
    {extension::deth, &Headers::qkey, 4},
    {extension::deth, &Headers::src_qpn, 3, 1},
    {extension::xrceth, &Headers::xrc_srqn, 3, 1},
    {extension::feth, &Headers::flush_flags, 4},
    {extension::kdeth, &Headers::kdeth, 8},
    {extension::reth, &Headers::remote_addr, 8},
    {extension::reth, &Headers::rkey, 4},
    {extension::reth, &Headers::dma_length, 4},
    {extension::atomic, &Headers::remote_addr, 8},
    {extension::atomic, &Headers::rkey, 4},
    {extension::atomic, &Headers::swap_add, 8},
    {extension::atomic, &Headers::compare, 8},
    {extension::aeth, &Headers::syndrome, 1},
    {extension::aeth, &Headers::msn, 3},
    {extension::atomic_ack, &Headers::original, 8},
    {extension::immediate, &Headers::imm, 4},
    {extension::ieth, &Headers::rkey, 4},
}};

/// KDETH's two words are the only little-endian ones after the BTH.
constexpr ByteOrder order_of(const ExtensionField& field) {
    return field.extension == extension::kdeth ? ByteOrder::little : ByteOrder::big;
}

} // namespace rdmascope::wire
