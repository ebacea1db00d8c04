#pragma once
// The one line that says what a command has just added to a store.

#include "store/store.h"

namespace rdmascope {

/// "x.rdmascope#1: vmcore: 2 devices, 50 qps, ...", or the same as a JSON object.
void print_snapshot_summary(const Store& store, SnapshotId snapshot, bool as_json);

} // namespace rdmascope
