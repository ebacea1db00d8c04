#pragma once
// What a capture file puts in front of a packet.

#include "wire/headers.h"

namespace rdmascope {

/// A frame without its wrapping.
struct Unwrapped {
    wire::Start start = wire::Start::ethernet;
    Bytes bytes;
    Text direction;
    std::uint32_t interface = 0; ///< One packet can be captured on several.
    Number rhf;
};

/// `link_type` is libpcap's DLT_ number.
bool can_unwrap(int link_type);

/// None if the frame holds some other protocol. Throws a `truncated` Error if it ends within its wrapping.
std::optional<Unwrapped> unwrap(int link_type, Bytes frame);

} // namespace rdmascope
