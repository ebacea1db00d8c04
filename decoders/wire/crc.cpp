#include "wire/crc.h"

#include "wire/format.h"

#include <zlib.h>

namespace rdmascope::wire {
namespace {

void mask_network_header(std::span<std::uint8_t> header) {
    if (header[0] >> 4 == 4) {
        header[1] = header[8] = header[10] = header[11] = 0xff; // TOS, TTL, checksum
        return;
    }
    header[0] |= 0x0f;
    header[1] = header[2] = header[3] = header[7] = 0xff; // class, flow label, hop limit
}

/// The headers up to the end of the BTH, as the ICRC sees them.
Buffer invariant_headers(const Parsed& parsed, Bytes bytes) {
    const Route& route = parsed.headers.route;
    const std::size_t from = route.global ? parsed.network_offset : 0;
    const Bytes covered = slice(bytes, from, parsed.bth_offset + bth_size - from);
    // A router replaces the whole LRH, and RoCE has none: ones stand in for it.
    Buffer masked((route.global ? lrh_size : 0) + covered.size(), 0xff);
    std::copy_backward(covered.begin(), covered.end(), masked.end());
    if (route.global)
        mask_network_header(std::span(masked).subspan(lrh_size));
    else
        masked[0] |= 0xf0; // the virtual lane
    const std::size_t bth = masked.size() - bth_size;
    if (route.transport == Transport::roce_v2)
        masked[bth - 2] = masked[bth - 1] = 0xff; // the UDP checksum
    masked[bth + 4] = 0xff;                       // FECN and BECN
    return masked;
}

constexpr std::array<std::uint16_t, 256> vcrc_table() {
    constexpr unsigned reflected_polynomial = 0xd008;
    std::array<std::uint16_t, 256> table{};
    for (unsigned byte = 0; byte < table.size(); ++byte) {
        unsigned crc = byte;
        for (int bit = 0; bit < 8; ++bit)
            crc = crc >> 1 ^ (crc & 1 ? reflected_polynomial : 0);
        table[byte] = crc;
    }
    return table;
}

} // namespace

std::uint32_t icrc_of(const Parsed& parsed, Bytes bytes) {
    const Buffer headers = invariant_headers(parsed, bytes);
    const std::size_t after_bth = parsed.bth_offset + bth_size;
    const Bytes rest = slice(bytes, after_bth, parsed.size - icrc_size - after_bth);
    return crc32_z(crc32_z(0, headers.data(), headers.size()), rest.data(), rest.size());
}

std::uint16_t vcrc_of(Bytes bytes) {
    static constexpr auto table = vcrc_table();
    std::uint16_t crc = 0xffff;
    for (const std::uint8_t byte : bytes)
        crc = crc >> 8 ^ table[(crc ^ byte) & 0xff];
    return ~crc;
}

} // namespace rdmascope::wire
