#pragma once
// A packet's two checksums. Both are stored with their low byte first.

#include "wire/headers.h"

namespace rdmascope::wire {

/// The invariant CRC covers a packet with the fields that switches and routers may change set to ones.
/// `bytes` must reach the end of the padding.
std::uint32_t icrc_of(const Parsed& parsed, Bytes bytes);

/// The variant CRC ends a native InfiniBand packet, and covers all that is before it.
std::uint16_t vcrc_of(Bytes bytes);

} // namespace rdmascope::wire
