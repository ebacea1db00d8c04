#pragma once
// A selection, as conditions on the store's views.

#include "export/export.h"

namespace rdmascope {

class Scope {
public:
    /// Throws a Failure if the selection names a snapshot, device, QP or finding that is not there.
    Scope(const Store& store, ExportSelection selection);

    const std::vector<Snapshot>& snapshots() const { return snapshots_; }

    /// The SQL condition that a view's selected rows meet.
    std::string condition(SnapshotId snapshot, const TableInfo& view) const;

    /// Likewise, but without single rows that a finding cites: whole queues only.
    std::string object_condition(SnapshotId snapshot, const TableInfo& view) const;

private:
    std::string condition(SnapshotId snapshot, const TableInfo& view, bool with_evidence) const;
    std::string device_and_qp(const std::string& device, const std::string& qpn) const;
    std::string about_finding(SnapshotId snapshot, const TableInfo& view, const std::string& column) const;
    std::string join_condition() const;
    std::string record_condition(SnapshotId snapshot) const;
    std::string finding_condition() const;
    void require_some_row() const;

    const Store& store_;
    ExportSelection selection_;
    std::vector<Snapshot> snapshots_;
    std::vector<RowId> evidence_;
};

} // namespace rdmascope
