#pragma once
// For the few formats that cannot be read as a stream.

#include "input/input.h"

namespace rdmascope {

/// Throws an `unsupported` Error if there are more than `most` bytes.
std::string read_whole(Input& input, std::size_t most);

} // namespace rdmascope
