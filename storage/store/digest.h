#pragma once
// 128 bits that stand for a row's content, so that equal rows are found without keeping them in memory.

#include "base/value.h"

namespace rdmascope {

using Digest = std::pair<std::uint64_t, std::uint64_t>;

struct DigestHash {
    std::size_t operator()(const Digest& digest) const noexcept { return digest.first; }
};

/// Appends a form of the value that no other value, or run of values, shares.
void append_canonical(std::string& out, const Value& value);

Digest digest_of(std::string_view bytes);
Digest digest_of(std::span<const Value> values);

} // namespace rdmascope
