#pragma once
// Catch2 v2 on Debian 12, v3 on newer systems.

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Matchers::ContainsSubstring;
#else
#include <catch2/catch.hpp>
inline auto ContainsSubstring(const std::string& text) { // NOLINT(readability-identifier-naming): v3's name
    return Catch::Matchers::Contains(text);
}
#endif
