#include "store/record_ids.h"

#include <charconv>
#include <fmt/format.h>

namespace rdmascope {

std::vector<RowId> record_ids(const Value& record, const Value& more_records) {
    std::vector<RowId> ids;
    if (const auto* first = std::get_if<std::int64_t>(&record))
        ids.push_back(*first);
    const std::string list = to_text(more_records);
    const char* end = list.data() + list.size();
    // Each number follows a '[' or a ','.
    for (const char* mark = list.data(); mark != end && *mark != ']';)
        mark = std::from_chars(mark + 1, end, ids.emplace_back()).ptr;
    return ids;
}

Value more_records_value(const std::vector<RowId>& ids) {
    return ids.size() < 2 ? Value() : fmt::format("[{}]", fmt::join(ids.begin() + 1, ids.end(), ","));
}

} // namespace rdmascope
