#pragma once
// What an export must tell its user, with repeats counted.

#include <cstdint>
#include <string>
#include <vector>

namespace rdmascope {

class Notes {
public:
    /// Reads as "3 requests left out: ...".
    void count(std::string_view noun, std::string_view rest, std::uint64_t number = 1);

    /// In the order in which they first came up.
    std::vector<std::string> lines() const;

private:
    struct Note {
        std::string noun, rest;
        std::uint64_t number = 0;
    };
    std::vector<Note> notes_;
};

} // namespace rdmascope
