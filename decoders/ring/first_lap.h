#pragma once
// Entries with neither a number nor an owner bit show their producer only until the ring has been filled once.

#include "ring/slots.h"

namespace rdmascope::ring {

/// The slot after the last one that is not zeros, unless that is the ring's end.
inline std::optional<std::uint64_t> producer_of_first_lap(const Slots& slots) {
    std::uint64_t end = slots.count();
    while (end > 0 && all_zero(slots[end - 1]))
        --end;
    return end < slots.count() ? std::optional(end) : std::nullopt;
}

} // namespace rdmascope::ring
