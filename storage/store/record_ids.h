#pragma once
// A neutral row names its records in two columns: the first in `record`, for joins, and the rest in `more_records`.

#include "store/store.h"

namespace rdmascope {

std::vector<RowId> record_ids(const Value& record, const Value& more_records);

/// The value of `more_records`: all but the first of `ids`.
Value more_records_value(const std::vector<RowId>& ids);

} // namespace rdmascope
