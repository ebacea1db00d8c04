#pragma once
// Findings, port states and counters in Prometheus's text format, for node_exporter's text-file collector.

#include "store/store.h"

namespace rdmascope {

/// Of each machine's last snapshot. With several machines, every sample has a label for its own.
std::string prometheus_metrics(const Store& store, const std::vector<SnapshotId>& snapshots);

/// For a host that could not be read at all.
std::string metrics_of_nothing_read();

} // namespace rdmascope
