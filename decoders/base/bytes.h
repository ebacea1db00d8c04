#pragma once
// Input bytes are only ever read through these checked functions, never cast.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace rdmascope {

using Bytes = std::span<const std::uint8_t>;
using Buffer = std::vector<std::uint8_t>;

enum class ByteOrder : std::uint8_t { little, big };

/// `size` bytes from `offset`. Throws a `truncated` Error that names the position.
Bytes slice(Bytes bytes, std::size_t offset, std::size_t size);

/// An unsigned integer of one to eight bytes.
std::uint64_t read_uint(Bytes bytes, std::size_t offset, std::size_t size, ByteOrder order);

/// Up to 64 bits. `bit` counts from the first byte's top bit when big-endian, from its bottom bit when little-endian.
std::uint64_t read_bits(Bytes bytes, std::size_t bit, unsigned width, ByteOrder order);

void append_uint(Buffer& out, std::uint64_t value, std::size_t size, ByteOrder order);

/// The text up to the first NUL, or all of it.
std::string read_c_string(Bytes bytes);

bool all_zero(Bytes bytes);

Bytes as_bytes(std::string_view text);
std::string_view as_text(Bytes bytes);

} // namespace rdmascope
