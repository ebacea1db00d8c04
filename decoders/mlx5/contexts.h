#pragma once
// The contexts that mlx5's firmware returns to a query. None holds its own number.

#include "model/row.h"

namespace rdmascope::mlx5 {

/// The row of the object that a context describes, holding the record. Null for other types.
/// The adapter's numbers for CQs, SRQs and PDs are not those that `rdma` prints, so they go to `details`.
std::unique_ptr<Row> context_row(const Record& record);

} // namespace rdmascope::mlx5
