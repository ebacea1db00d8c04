#include "layout/layout_file.h"

#include <algorithm>
#include <fmt/core.h>

namespace rdmascope {
namespace {

struct Extent {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string name;
    bool may_overlap = false;
};

std::vector<Extent> extents(const TypeEntry& type, const LayoutScope& scope) {
    std::vector<Extent> all;
    for (const FieldLine& line : type.fields)
        if (line.bit) {
            const std::size_t width = line.type.empty() ? line.width : scope.type(line.type)->size() * 8;
            all.push_back({*line.bit, *line.bit + width * line.count.value_or(1), line.name,
                           type.is_union || line.overlay || !line.arms.empty()});
        }
    std::stable_sort(all.begin(), all.end(), [](const Extent& a, const Extent& b) { return a.begin < b.begin; });
    all.push_back({std::size_t{type.size} * 8, std::size_t{type.size} * 8, "its end", true});
    return all;
}

} // namespace

std::vector<std::string> lint(const TypeEntry& type, const LayoutScope& scope) {
    std::vector<std::string> complaints;
    std::size_t covered = 0;
    Extent last_exclusive;
    for (const Extent& extent : extents(type, scope)) {
        if (extent.begin > covered && !type.is_sparse && !type.is_union)
            complaints.push_back(
                fmt::format("{}: bits {} to {} are not described", type.name, covered, extent.begin - 1));
        covered = std::max(covered, extent.end);
        if (extent.may_overlap)
            continue;
        if (extent.begin < last_exclusive.end)
            complaints.push_back(fmt::format("{}: {} overlaps {}", type.name, extent.name, last_exclusive.name));
        if (extent.end > last_exclusive.end)
            last_exclusive = extent;
    }
    return complaints;
}

} // namespace rdmascope
