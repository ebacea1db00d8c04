#include "pcap/link_layer.h"

#include "wire/erf.h"
#include "wire/format.h"

#include <algorithm>
#include <pcap/dlt.h>

namespace rdmascope {
namespace {

using wire::Start;

std::uint64_t big(Bytes bytes, std::size_t offset, std::size_t size) {
    return read_uint(bytes, offset, size, ByteOrder::big);
}

Bytes after(Bytes bytes, std::size_t size) {
    return bytes.subspan(slice(bytes, 0, size).size());
}

/// What `tcpdump -i any` writes.
std::optional<Unwrapped> cooked(std::uint64_t protocol, std::uint64_t packet_type, std::uint32_t interface,
                                Bytes bytes) {
    namespace ethertype = wire::ethertype;
    constexpr std::uint64_t outgoing = 4;
    for (; protocol == ethertype::vlan || protocol == ethertype::outer_vlan; bytes = after(bytes, 4))
        protocol = big(bytes, 2, 2);
    if (protocol != ethertype::ipv4 && protocol != ethertype::ipv6 && protocol != ethertype::roce_v1)
        return std::nullopt;
    return Unwrapped{protocol == ethertype::roce_v1 ? Start::grh : Start::ip, bytes,
                     packet_type == outgoing ? "out" : "in", interface};
}

Unwrapped snooped(Bytes bytes, std::uint32_t interface) {
    Unwrapped packet{Start::opa_9b, after(bytes, wire::erf::snoop_size), "out", interface};
    if (bytes[1] == wire::erf::snooped_in) {
        constexpr std::uint64_t bypass = 4;
        packet.direction = "in";
        packet.rhf = read_uint(bytes, 8, 8, ByteOrder::little);
        if ((*packet.rhf >> 12 & 7) == bypass)
            packet.start = Start::opa_16b;
    }
    return packet;
}

std::optional<Unwrapped> erf_record(Bytes record) {
    namespace erf = wire::erf;
    constexpr unsigned more_headers = 0x80;
    const std::uint64_t type = big(record, 8, 1);
    const std::uint32_t interface = big(record, 9, 1) & 3;
    Bytes bytes = after(record, erf::header_size);
    for (std::uint64_t last = type; (last & more_headers) != 0; bytes = after(bytes, erf::extension_size))
        last = big(bytes, 0, 1);
    switch (type & ~more_headers) {
    case erf::infiniband:
        return Unwrapped{Start::lrh, bytes, {}, interface};
    case erf::opa_9b:
        return Unwrapped{Start::opa_9b, bytes, {}, interface};
    case erf::opa_snoop:
        return snooped(bytes, interface);
    case erf::ethernet:
    case erf::colour_ethernet:
    case erf::dsm_ethernet:
    case erf::hash_ethernet:
        return Unwrapped{Start::ethernet, after(bytes, 2), {}, interface};
    case erf::ipv4:
    case erf::ipv6:
        return Unwrapped{Start::ip, bytes, {}, interface};
    default:
        return std::nullopt;
    }
}

} // namespace

bool can_unwrap(int link_type) {
    constexpr std::array known{DLT_EN10MB,     DLT_ERF, DLT_INFINIBAND, DLT_LINUX_SLL,
                               DLT_LINUX_SLL2, DLT_RAW, DLT_IPV4,       DLT_IPV6};
    return std::find(known.begin(), known.end(), link_type) != known.end();
}

std::optional<Unwrapped> unwrap(int link_type, Bytes frame) {
    switch (link_type) {
    case DLT_EN10MB:
        return Unwrapped{Start::ethernet, frame};
    case DLT_ERF:
        return erf_record(frame);
    case DLT_INFINIBAND:
        return Unwrapped{Start::lrh, frame};
    case DLT_LINUX_SLL:
        return cooked(big(frame, 14, 2), big(frame, 0, 2), 0, after(frame, 16));
    case DLT_LINUX_SLL2:
        return cooked(big(frame, 0, 2), big(frame, 10, 1), big(frame, 4, 4), after(frame, 20));
    default:
        return Unwrapped{Start::ip, frame};
    }
}

} // namespace rdmascope
