#pragma once
// The differences between two rows that have been paired.

#include "diff/diff.h"

namespace rdmascope {

/// One side of a comparison.
struct RowContent {
    NamedValues cells;
    std::vector<Record> records;
};

/// The changed columns, details and record fields, each as a copy of `object` with the field filled in.
std::vector<Change> changed_fields(const TableInfo& table, const RowContent& before, const RowContent& after,
                                   const Change& object, bool hide_moving);

} // namespace rdmascope
