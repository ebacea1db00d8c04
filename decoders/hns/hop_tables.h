#pragma once
// An hns adapter finds a buffer's pages through a tree of address tables, zero to three hops deep. A buffer has up to
// three regions, each with its own depth, whose entries follow one another in a shared root table.

#include "model/hop_entry.h"

#include <functional>

namespace rdmascope::hns {

struct HopRegion {
    const char* name = "";
    std::uint64_t hops = 0;
    std::uint64_t first_page = 0;
    std::uint64_t pages = 0;
    /// Where the context says that the adapter is. Without hops, that is its only way to the region.
    Number current_page;
};

/// What the adapter is told.
struct HopTree {
    std::uint64_t root = 0;
    std::uint64_t table_size = 0;
    std::vector<HopRegion> regions;
};

/// What the driver allocated. All addresses are bus addresses.
struct HopTruth {
    std::uint64_t root = 0;
    std::vector<std::uint64_t> pages;
    /// The table that an entry of `level` should point to, for this region from this page on.
    std::function<Number(std::size_t region, std::uint64_t level, std::uint64_t page)> table_for;
    /// The entries of one of the driver's tables.
    std::function<Buffer(std::uint64_t table)> read_table;
};

/// Visits each entry that the adapter would read, parents first. What a wrong entry points to is not followed.
void walk_hops(const HopTree& tree, const HopTruth& truth, const std::function<void(HopEntry)>& visit);

} // namespace rdmascope::hns
