#pragma once
// A copy of snapshots that can leave the site. Host names, addresses and keys are replaced, each always by the same
// stand-in, so that joins and findings come out alike. What cannot be searched reliably is left out: raw records,
// payloads and the text of logs.

#include "store/writer.h"

namespace rdmascope {

/// Adds the snapshots to `into`, checks them again and commits. Returns their ids there. Export from that copy.
std::vector<SnapshotId> copy_redacted(const Store& store, const std::vector<SnapshotId>& snapshots, StoreWriter& into);

} // namespace rdmascope
