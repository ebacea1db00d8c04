#include "model/merger.h"

#include "model/columns.h"

#include <algorithm>
#include <array>

namespace rdmascope {
namespace {

bool describes_objects(const Table& table) {
    constexpr std::array<std::string_view, 12> names{"devices", "ports", "gids", "qps",      "cqs",    "eqs",
                                                     "srqs",    "mrs",   "pds",  "contexts", "cm_ids", "counters"};
    return std::find(names.begin(), names.end(), table.name) != names.end();
}

Text identity_of(const Row& row) {
    std::string identity = row.table().name;
    std::string port;
    bool exists_once_per_port = false;
    for (const Column& column : row.table().columns) {
        if (role::has(column.roles, role::special_qp_key))
            port = to_text(column_value(row, column));
        if (!role::has(column.roles, role::key))
            continue;
        const std::string value = to_text(column_value(row, column));
        const bool is_id = role::has(column.roles, role::id);
        if (value.empty() && (is_id || std::string_view(column.name) == "device"))
            return std::nullopt;
        exists_once_per_port |= is_id && (value == "0" || value == "1");
        identity.append(1, '\0').append(value);
    }
    return exists_once_per_port ? identity + '\0' + port : identity;
}

} // namespace

void Merger::add(const Row& row) {
    const Text identity = describes_objects(row.table()) ? identity_of(row) : std::nullopt;
    if (!identity) {
        next_.add(row);
        return;
    }
    Row*& merged = by_identity_[*identity];
    if (merged == nullptr)
        merged = rows_.emplace_back(row.table().make()).get();
    fill_gaps(*merged, row);
}

const Row* Merger::find(const Row& row) const {
    const auto held = by_identity_.find(identity_of(row).value_or(""));
    return held == by_identity_.end() ? nullptr : held->second;
}

void Merger::flush() {
    for (const auto& row : rows_)
        next_.add(*row);
    rows_.clear();
    by_identity_.clear();
}

} // namespace rdmascope
