#pragma once
// Keeping one's place while stepping through snapshots.

#include "common/session.h"

namespace rdmascope::ui {

/// `from` in another snapshot, with its rows replaced by those of the same identity. It scans their tables.
Place same_place(const Store& store, const Place& from, SnapshotId snapshot);

/// The comparison that ends at `snapshot`: with the one before it from the same host, or else with a neighbour.
Place comparison_for(const std::vector<Snapshot>& snapshots, SnapshotId snapshot);

} // namespace rdmascope::ui
