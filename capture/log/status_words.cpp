#include "log/status_words.h"

#include "model/verbs.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace rdmascope::logs {
namespace {

struct Phrase {
    const char* words;
    std::uint64_t status;
};

// Releases differ in their wording. "fatal error" and "general error" are left out: anything prints those.
constexpr std::array<Phrase, 28> phrases{{
    {"local length error", 1},
    {"local QP operation error", 2},
    {"local EE context operation error", 3},
    {"local protection error", 4},
    {"WR flushed", 5},
    {"work request flushed error", 5},
    {"work request flushed", 5},
    {"memory management operation error", 6},
    {"memory bind operation error", 6},
    {"memory window bind error", 6},
    {"bad response error", 7},
    {"local access error", 8},
    {"remote invalid request error", 9},
    {"invalid request error", 9},
    {"remote access error", 10},
    {"remote operation error", 11},
    {"transport retry counter exceeded", 12},
    {"transport retry count exceeded", 12},
    {"retry exceeded error", 12},
    {"RNR retry counter exceeded", 13},
    {"RNR retry count exceeded", 13},
    {"receiver not ready retry exceeded error", 13},
    {"local RDD violation error", 14},
    {"remote invalid RD request", 15},
    {"remote aborted error", 16},
    {"invalid EE context number", 17},
    {"invalid EE context state", 18},
    {"response timeout error", 20},
}};

} // namespace

const std::string& status_pattern() {
    static const std::string pattern = [] {
        std::string alternatives = R"(IBV?_WC_\w+_ERR\b)";
        for (const Phrase& phrase : phrases)
            alternatives.append("|").append(phrase.words);
        return alternatives;
    }();
    return pattern;
}

std::string squeezed(std::string_view words) {
    std::string letters;
    for (const unsigned char c : words)
        if (std::isalnum(c) != 0)
            letters += static_cast<char>(std::tolower(c));
    return letters;
}

Number status_from_words(std::string_view words) {
    if (const std::size_t symbol = words.find("_WC_"); symbol != std::string_view::npos)
        return verbs::status_code(words.substr(symbol + 4));
    const std::string wanted = squeezed(words);
    const auto* found = std::find_if(phrases.begin(), phrases.end(),
                                     [&](const Phrase& phrase) { return squeezed(phrase.words) == wanted; });
    return found == phrases.end() ? Number() : found->status;
}

} // namespace rdmascope::logs
