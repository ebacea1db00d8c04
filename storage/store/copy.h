#pragma once
// A whole store as another file, with the same snapshot numbers and row ids.

#include <string>

namespace rdmascope {

/// The copy appears whole or not at all, and only its owner can read it. It may replace a store, but no other file.
void copy_store(const std::string& from, const std::string& to);

} // namespace rdmascope
