#pragma once
// One line of a hex listing, taken apart.

#include "base/bytes.h"

#include <optional>

namespace rdmascope {

struct HexRow {
    /// What a group of digits stands for.
    enum class Groups : std::uint8_t {
        bytes,      ///< xxd, `hexdump -C`: bytes in the order of memory.
        host_words, ///< gdb, crash, plain hexdump: numbers as the host reads them.
        numbers,    ///< "0x1234" with no address: numbers as the struct's reader sees them.
        unknown     ///< Bare groups.
    };

    std::optional<std::uint64_t> address;
    Buffer bytes;              ///< In the order written.
    std::size_t word_size = 1; ///< Bytes in a group.
    Groups groups = Groups::unknown;
    std::optional<ByteOrder> proven_order; ///< Set if the row's text column fits one order only.
};

/// None for a prompt, a heading or other prose. Throws a `malformed` Error for hex with a fault in it.
/// After a row that had an offset, a lone number is the offset at which hexdump stopped.
std::optional<HexRow> parse_hex_row(std::string_view line, bool follows_offset);

/// Reverses each group of `word_size` bytes, and a shorter last one.
void reverse_words(std::span<std::uint8_t> bytes, std::size_t word_size);

} // namespace rdmascope
