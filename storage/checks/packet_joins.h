#pragma once
// Joins captured packets to QPs by number and address, and to send requests by PSN. QP numbers repeat from host to
// host, so a QP whose address is unknown must at least be near the packet's PSN. Where two answers fit, there is none.

#include "store/writer.h"

namespace rdmascope {

/// Fills `packet_joins` for a snapshot that was just added, and renews those of captures that meet its QPs.
void join_packets(StoreWriter& writer, SnapshotId snapshot);

} // namespace rdmascope
