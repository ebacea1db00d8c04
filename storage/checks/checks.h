#pragma once
// Rules that turn a snapshot's tables into findings.

#include "store/writer.h"

namespace rdmascope {

/// Fills `findings` for a snapshot that was just added, and renews those of snapshots that it sheds light on.
void run_checks(StoreWriter& writer, SnapshotId snapshot);

} // namespace rdmascope
