#pragma once
// Which of a store's snapshots are of one machine, and in what order they were taken. Host names repeat, so a machine
// is its name together with its adapters' GUIDs.

#include "store/store.h"

#include <map>

namespace rdmascope {

class Hosts {
public:
    explicit Hosts(const Store& store);

    const Snapshot& info(SnapshotId snapshot) const { return moments_.at(snapshot).info; }

    /// The same machine's neighbouring snapshots of the same boot; 0 if there is none.
    SnapshotId previous(SnapshotId snapshot) const;
    SnapshotId next(SnapshotId snapshot) const;
    /// The nearest of the previous ones that is known to be a second or more older.
    SnapshotId a_second_before(SnapshotId snapshot) const;

    /// For each other machine, its snapshot nearest in time.
    std::vector<SnapshotId> of_other_machines(SnapshotId snapshot) const;

    /// How much later `second` was taken, if both say when.
    Real seconds_between(SnapshotId first, SnapshotId second) const;

private:
    struct Moment {
        Snapshot info;
        std::string machine;
        Real time;
    };

    SnapshotId neighbour(SnapshotId snapshot, bool later) const;

    std::map<SnapshotId, Moment> moments_;
};

} // namespace rdmascope
