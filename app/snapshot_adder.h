#pragma once
// Adds many snapshots and checks them together, so that each sees all the others and the rules across hosts run once.
// Nothing is committed unchecked: a snapshot without its findings would pass for a healthy one.

#include "checks/checks.h"
#include "wiring.h"

namespace rdmascope {

class SnapshotAdder {
public:
    explicit SnapshotAdder(StoreWriter& writer) : writer_(writer), checker_(writer) {}

    SnapshotId add(const Progress& progress, const std::function<void(Sink&)>& source);
    /// A snapshot of another store. Its findings are worked out anew, since they name rows and other snapshots.
    SnapshotId copy(const Progress& progress, const Store& from, SnapshotId snapshot);
    /// All snapshots of a worker's draft.
    void append(const std::string& draft);
    bool is_finished() const { return unchecked_.empty(); }

    /// Checks and commits what was added since the last time.
    void finish(const Progress& progress);

private:
    StoreWriter& writer_;
    Checker checker_;
    std::vector<SnapshotId> unchecked_;
};

/// Finishes after `work`, also if that fails or is cancelled, so that what it had added is kept.
void add_together(StoreWriter& writer, const Progress& progress, const std::function<void(SnapshotAdder&)>& work);

} // namespace rdmascope
