#include "base/bytes.h"

#include "base/error.h"

#include <algorithm>
#include <fmt/core.h>

namespace rdmascope {

Bytes slice(Bytes bytes, std::size_t offset, std::size_t size) {
    if (offset > bytes.size() || size > bytes.size() - offset)
        throw Error(ProblemKind::truncated,
                    fmt::format("needed {} bytes at offset {}, but the data ends at {}", size, offset, bytes.size()));
    return bytes.subspan(offset, size);
}

std::uint64_t read_uint(Bytes bytes, std::size_t offset, std::size_t size, ByteOrder order) {
    if (size > sizeof(std::uint64_t))
        throw Error(ProblemKind::malformed, fmt::format("an integer cannot have {} bytes", size));
    const std::uint8_t* word = slice(bytes, offset, size).data();
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i)
        value = value << 8 | word[order == ByteOrder::big ? i : size - 1 - i];
    return value;
}

std::uint64_t read_bits(Bytes bytes, std::size_t bit, unsigned width, ByteOrder order) {
    if (width > 64)
        throw Error(ProblemKind::malformed, fmt::format("an integer cannot have {} bits", width));
    const std::size_t skipped = bit % 8;
    const std::size_t size = (skipped + width + 7) / 8;
    const std::uint8_t* word = slice(bytes, bit / 8, size).data();
    // 64 bits that do not start on a byte touch nine.
    __uint128_t value = 0;
    for (std::size_t i = 0; i < size; ++i)
        value = value << 8 | word[order == ByteOrder::big ? i : size - 1 - i];
    value >>= order == ByteOrder::big ? size * 8 - skipped - width : skipped;
    return static_cast<std::uint64_t>(value & ((__uint128_t{1} << width) - 1));
}

void append_uint(Buffer& out, std::uint64_t value, std::size_t size, ByteOrder order) {
    for (std::size_t i = 0; i < size; ++i) {
        const std::size_t shift = 8 * (order == ByteOrder::big ? size - 1 - i : i);
        out.push_back(shift < 64 ? static_cast<std::uint8_t>(value >> shift) : 0);
    }
}

std::string read_c_string(Bytes bytes) {
    return {bytes.begin(), std::find(bytes.begin(), bytes.end(), 0)};
}

bool all_zero(Bytes bytes) {
    return std::all_of(bytes.begin(), bytes.end(), [](std::uint8_t byte) { return byte == 0; });
}

Bytes as_bytes(std::string_view text) {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

std::string_view as_text(Bytes bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

} // namespace rdmascope
