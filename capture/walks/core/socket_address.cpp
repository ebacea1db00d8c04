#include "walks/core/socket_address.h"

#include "base/text.h"

#include <fmt/format.h>

#include <sys/socket.h>

namespace rdmascope {

Text socket_address_text(Bytes address, ByteOrder order) {
    const std::uint64_t port = read_uint(address, 2, 2, ByteOrder::big);
    switch (read_uint(address, 0, 2, order)) {
    case AF_INET:
        return fmt::format("{}:{}", fmt::join(slice(address, 4, 4), "."), port);
    case AF_INET6:
        return fmt::format("[{}]:{}", gid_text(slice(address, 8, 16)), port);
    case AF_IB:
        return gid_text(slice(address, 8, 16));
    default:
        return std::nullopt;
    }
}

} // namespace rdmascope
