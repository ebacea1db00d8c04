#pragma once
// One row of a store with all that belongs to it: findings, fields, links, the other end, rings and raw records.

#include "store/store.h"

namespace rdmascope {

struct ObjectStyle {
    bool all = false; ///< Every ring entry and every field.
    bool as_json = false;
};

void print_object(const Store& store, SnapshotId snapshot, RowId row, const std::string& title, ObjectStyle style);

} // namespace rdmascope
