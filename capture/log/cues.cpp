#include "log/cues.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <stdexcept>

namespace rdmascope::logs {
namespace {

constexpr std::size_t gram_size = 4;
constexpr char case_bit = 0x20;

inline std::uint32_t slot_of(const char* text) {
    std::uint32_t gram = 0;
    std::memcpy(&gram, text, gram_size);
    return ((gram | 0x20202020U) * 0x9e3779b1U) >> 16;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word_part(std::string_view text, std::size_t position) {
    return position < text.size() && std::isalnum(static_cast<unsigned char>(text[position])) != 0;
}

} // namespace

void Cues::add(std::string_view cue) {
    if (cue.size() < gram_size - 1 || buckets_.size() > UINT8_MAX)
        throw std::logic_error("a cue is too short, or there are too many");
    std::string gram(cue.substr(0, gram_size));
    gram.resize(gram_size);
    const auto fresh = static_cast<std::uint8_t>(buckets_.size());
    for (int last = 0; last <= (cue.size() < gram_size ? UINT8_MAX : 0); ++last) {
        if (cue.size() < gram_size)
            gram.back() = static_cast<char>(last);
        std::uint8_t& slot = slots_[slot_of(gram.data())];
        if (slot == 0)
            slot = fresh;
        buckets_.resize(std::max<std::size_t>(buckets_.size(), slot + 1));
        if (std::find(buckets_[slot].begin(), buckets_[slot].end(), cue) == buckets_[slot].end())
            buckets_[slot].emplace_back(cue);
    }
}

bool Cues::has_cue_at(std::string_view text, std::size_t position) const {
    const auto alike = [](char a, char b) { return (a | case_bit) == (b | case_bit); };
    for (const std::string& cue : buckets_[slots_[slot_of(&text[position])]]) {
        if (cue.size() > text.size() - position || !std::equal(cue.begin(), cue.end(), &text[position], alike))
            continue;
        if (!is_digit(cue.front()) || !(is_word_part(text, position - 1) || is_word_part(text, position + cue.size())))
            return true;
    }
    return false;
}

std::size_t Cues::find(std::string_view text) const {
    constexpr std::size_t stride = 8;
    const std::uint8_t* slots = slots_.data();
    const char* data = text.data();
    const std::size_t end = text.size() < gram_size ? 0 : text.size() - gram_size + 1;
    for (std::size_t block = 0; block < end; block += stride) {
        // One branch for eight positions, whose lookups do not wait for each other.
        if (block + stride <= end) {
            std::uint8_t any = 0;
#pragma GCC unroll 8
            for (std::size_t i = 0; i < stride; ++i)
                any |= slots[slot_of(data + block + i)];
            if (any == 0)
                continue;
        }
        for (std::size_t position = block; position < std::min(block + stride, end); ++position)
            if (slots[slot_of(data + position)] != 0 && has_cue_at(text, position))
                return position;
    }
    return std::string_view::npos;
}

} // namespace rdmascope::logs
