#pragma once
// Bytes out of hex text, as xxd, hexdump, gdb, crash's rd and the kernel print it, or as a bare string.

#include "base/bytes.h"

#include <optional>

namespace rdmascope {

struct HexOptions {
    std::optional<ByteOrder> words;          ///< How groups of digits lie in memory, if the user says.
    ByteOrder struct_order = ByteOrder::big; ///< Of the struct that the bytes hold.
    std::size_t record_size = 0;             ///< Addresses may jump between records of this size; 0 forbids it.
};

struct HexText {
    Buffer bytes;
    std::vector<std::string> warnings; ///< Lines that were skipped, and a word order that had to be assumed.
};

/// Throws an Error that names the line.
HexText read_hex_text(std::string_view text, const HexOptions& options);

} // namespace rdmascope
