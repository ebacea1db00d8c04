#pragma once
// Rules that turn a snapshot's tables into findings.

#include "store/writer.h"

namespace rdmascope {

/// The views that the checks fill. They name rows and other snapshots, so a copy leaves them out.
inline const std::vector<std::string> derived_views{"findings", "packet_joins", "waits"};

class Joins;

/// Keeps what it read of the last few snapshots, since the next ones of a series or job are compared with them.
class Checker {
public:
    explicit Checker(StoreWriter& writer);
    ~Checker();

    /// Checks snapshots that were just added, and checks again those that they shed light on. `before_each` may throw.
    void check(std::vector<SnapshotId> added, const std::function<void()>& before_each = {});

private:
    StoreWriter& writer_;
    std::unique_ptr<Joins> joins_;
};

} // namespace rdmascope
