#pragma once
// A report to attach to a ticket: findings, their evidence and pictures of the rings, as one page with no scripts and
// nothing to fetch.

#include "store/store.h"

namespace rdmascope {

/// The whole page. Its size is bounded, whatever the store holds.
std::string html_report(const Store& store, const std::vector<SnapshotId>& snapshots);

} // namespace rdmascope
