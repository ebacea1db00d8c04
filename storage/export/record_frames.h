#pragma once
// A record frame is one raw struct behind a header that the Lua dissector reads; docs/wireshark.md has the format.

#include "layout/layout.h"

namespace rdmascope {

/// Changes with the positions of the fields, so that a dissector never reads a struct by another kernel's layout.
std::uint32_t layout_fingerprint(const Layout& layout);

} // namespace rdmascope
