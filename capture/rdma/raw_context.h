#pragma once
// What hns and mlx5 answer to a raw netlink request (`rdma res show -r`), put on the row of its object.

#include "model/row.h"

namespace rdmascope {

/// `row` is a QueuePair, CompletionQueue, SharedReceiveQueue or MemoryRegion, with what else is known of the object.
/// It gains the records, and the columns that it lacks. Throws an Error if the bytes are no context of that kind, or
/// contradict the row.
void add_raw_context(Row& row, Bytes payload);

/// The kinds ("qp", "cq", "srq", "mr") that hns gives this many bytes for.
std::vector<std::string_view> hns_kinds_of_size(std::size_t size);

/// The same for the payload of an mlx5 resource segment.
std::vector<std::string_view> mlx5_kinds_of_size(std::size_t size);

/// Adds the context in the payload of an mlx5 resource segment. Where it lies there is not documented, so it stays
/// `inferred`, and fills no columns unless the row confirms it. Returns whether it did; throws if it contradicts it.
bool add_mlx5_context(Row& row, Bytes payload);

} // namespace rdmascope
