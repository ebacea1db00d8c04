#include "checks/cluster.h"

#include <fmt/format.h>

namespace rdmascope {

std::string host_of(const Hosts& hosts, SnapshotId snapshot) {
    const Text& name = hosts.info(snapshot).host;
    return name && name != "(none)" && name != "localhost" ? *name : fmt::format("snapshot {}", snapshot);
}

std::vector<HostFailure> failures_across_hosts(const Inspection& inspection) {
    constexpr int most_failures = 100'000;
    std::vector<SnapshotId> snapshots = inspection.hosts().of_other_machines(inspection.snapshot());
    snapshots.push_back(inspection.snapshot());
    Query row = inspection.store().query(
        fmt::format("SELECT snapshot, id, details ->> 'host', details ->> 'status', details ->> 'peer', "
                    "details ->> 'time', iif(qpn IS NULL, details ->> 'repeats', 0) FROM findings "
                    "WHERE snapshot IN ({}) AND severity = 'error' AND json_valid(details) "
                    "AND details ->> 'status' IS NOT NULL LIMIT {}",
                    fmt::join(snapshots, ", "), most_failures));
    std::vector<HostFailure> failures;
    while (row.next()) {
        const auto snapshot = static_cast<SnapshotId>(number_of(row[0]).value_or(0));
        failures.push_back({snapshot, static_cast<RowId>(number_of(row[1]).value_or(0)),
                            text_of(row[2]).value_or(host_of(inspection.hosts(), snapshot)), to_text(row[3]),
                            to_text(row[4]), text_of(row[5]), 1 + number_of(row[6]).value_or(0)});
    }
    return failures;
}

} // namespace rdmascope
