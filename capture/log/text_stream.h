#pragma once
// An input as a stream of 8-bit text whose lines end in a line feed.

#include "input/input.h"

#include <functional>

namespace rdmascope::logs {

/// Fills some of the span and returns how much; 0 at the end.
using ReadText = std::function<std::size_t(std::span<char>)>;

/// Runs of NULs do not count against it: a crash leaves them in syslog files.
bool is_text(Bytes head);

ReadText text_of(Input& input);
ReadText text_of(std::string_view text);

} // namespace rdmascope::logs
