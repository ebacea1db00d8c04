#pragma once
// Finds the few places in a large log that are worth a regular expression: those with one of some words.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rdmascope::logs {

class Cues {
public:
    /// Three characters or more, in any case. A cue that is a number counts only as a whole word.
    void add(std::string_view cue);

    /// The position of the first cue, or npos.
    std::size_t find(std::string_view text) const;

private:
    bool has_cue_at(std::string_view text, std::size_t position) const;

    /// By the hash of a gram of four bytes: what it may be in a cue, and an index into `buckets_`, whose first is
    /// empty.
    std::vector<std::uint8_t> marks_ = std::vector<std::uint8_t>(1 << 16);
    std::vector<std::uint8_t> slots_ = std::vector<std::uint8_t>(1 << 16);
    std::vector<std::vector<std::string>> buckets_{1};
};

} // namespace rdmascope::logs
