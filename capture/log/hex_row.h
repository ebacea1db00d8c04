#pragma once
// One row of a hex dump: four words, or an offset and sixteen bytes.

#include "log/lines.h"

namespace rdmascope::logs {

struct HexRow {
    Number offset;
    Buffer bytes; ///< In the order printed; so words are big-endian.
};

struct HexFound {
    std::size_t begin = 0;
    std::vector<HexRow> rows;    ///< None if the row is damaged; several if a dump has lost its line breaks.
    std::size_t extra_lines = 0; ///< Continuations that it runs into.
    std::string rest;            ///< What follows it on its last line.
};

/// Takes nothing from `lines`.
std::optional<HexFound> find_hex_rows(const Line& line, Lines& lines);

} // namespace rdmascope::logs
