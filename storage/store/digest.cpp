#include "store/digest.h"

#include <xxhash.h>

namespace rdmascope {
namespace {

template <class Scalar>
void append(std::string& out, Scalar scalar) {
    out.append(reinterpret_cast<const char*>(&scalar), sizeof scalar);
}

void append(std::string& /*out*/, std::monostate /*null*/) {}

void append(std::string& out, const std::string& text) {
    append(out, text.size());
    out += text;
}

void append(std::string& out, const Buffer& bytes) {
    append(out, bytes.size());
    out += as_text(bytes);
}

} // namespace

void append_canonical(std::string& out, const Value& value) {
    out += static_cast<char>(value.index());
    std::visit([&](const auto& held) { append(out, held); }, value);
}

Digest digest_of(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return {hash.low64, hash.high64};
}

Digest digest_of(std::span<const Value> values) {
    std::string bytes;
    for (const Value& value : values)
        append_canonical(bytes, value);
    return digest_of(bytes);
}

} // namespace rdmascope
