#include "store/record_ids.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace rdmascope {

std::vector<RowId> record_ids(const Value& record, const Value& more_records) {
    std::vector<RowId> ids;
    if (const auto* first = std::get_if<std::int64_t>(&record))
        ids.push_back(*first);
    if (!is_null(more_records))
        for (const nlohmann::json& id : nlohmann::json::parse(to_text(more_records), nullptr, false))
            if (id.is_number_integer())
                ids.push_back(id);
    return ids;
}

Value more_records_value(const std::vector<RowId>& ids) {
    return ids.size() < 2 ? Value() : fmt::format("[{}]", fmt::join(ids.begin() + 1, ids.end(), ","));
}

} // namespace rdmascope
