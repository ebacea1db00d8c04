#include "hns/hop_tables.h"

#include <algorithm>

namespace rdmascope::hns {
namespace {

constexpr std::size_t entry_size = 8;

class HopWalk {
public:
    HopWalk(const HopTree& tree, const HopTruth& truth, const std::function<void(HopEntry)>& visit)
        : tree_(tree), truth_(truth), visit_(visit) {}

    void run() {
        const bool is_direct =
            std::ranges::all_of(tree_.regions, [](const HopRegion& region) { return region.hops == 0; });
        HopEntry root;
        root.level = root.page = 0;
        root.points_to = is_direct ? "page" : "table";
        if (!check(root, tree_.root, is_direct ? page_at(0) : truth_.root) || is_direct)
            return;
        std::uint64_t root_entries = 0;
        for (region_ = 0; region_ < tree_.regions.size(); ++region_) {
            if (region().hops == 0)
                check_current_page();
            else
                root_entries += walk_table(tree_.root, root_entries, 1, 0, region().pages);
        }
    }

private:
    const HopRegion& region() const { return tree_.regions[region_]; }

    Number page_at(std::uint64_t page) const {
        return page < truth_.pages.size() ? Number(truth_.pages[page]) : std::nullopt;
    }

    bool check(HopEntry entry, Number address, Number expected) const {
        const bool is_right = address && address == expected;
        entry.address = address;
        entry.expected = expected;
        entry.ok = is_right;
        visit_(std::move(entry));
        return is_right;
    }

    HopEntry entry_for(std::uint64_t level, std::uint64_t page) const {
        HopEntry entry;
        entry.region = region().name;
        entry.hops = region().hops;
        entry.level = level;
        entry.page = region().first_page + page;
        entry.points_to = level == region().hops ? "page" : "table";
        return entry;
    }

    /// The adapter moves it along the region, so any of its pages is right.
    void check_current_page() const {
        if (!region().current_page)
            return;
        std::uint64_t found = 0;
        for (std::uint64_t page = 0; page < std::min<std::uint64_t>(region().pages, truth_.pages.size()); ++page)
            if (page_at(region().first_page + page) == region().current_page)
                found = page;
        check(entry_for(0, found), region().current_page, page_at(region().first_page + found));
    }

    /// Covers the region's pages from `begin` to `end`, and gives the number of entries that this takes.
    std::uint64_t walk_table(std::uint64_t table, std::uint64_t first_index, std::uint64_t level, std::uint64_t begin,
                             std::uint64_t end) const {
        std::uint64_t span = 1;
        for (std::uint64_t below = level; below < region().hops; ++below)
            span *= tree_.table_size / entry_size;
        const Buffer entries = truth_.read_table(table);
        std::uint64_t index = first_index;
        for (std::uint64_t page = begin; page < end; page += span, ++index) {
            HopEntry entry = entry_for(level, page);
            entry.table_address = table;
            entry.entry_index = index;
            if (index >= entries.size() / entry_size) { // The adapter would read past the table.
                check(entry, std::nullopt, std::nullopt);
                break;
            }
            const std::uint64_t address = read_uint(entries, index * entry_size, entry_size, ByteOrder::little);
            const std::uint64_t buffer_page = region().first_page + page;
            if (level == region().hops)
                check(entry, address, page_at(buffer_page));
            else if (check(entry, address, truth_.table_for(region_, level, buffer_page)))
                walk_table(address, 0, level + 1, page, std::min(end, page + span));
        }
        return index - first_index;
    }

    const HopTree& tree_;
    const HopTruth& truth_;
    const std::function<void(HopEntry)>& visit_;
    std::size_t region_ = 0;
};

} // namespace

void walk_hops(const HopTree& tree, const HopTruth& truth, const std::function<void(HopEntry)>& visit) {
    HopWalk(tree, truth, visit).run();
}

} // namespace rdmascope::hns
