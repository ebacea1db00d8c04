#pragma once
// What an adapter family offers to code that does not know which family it has. The rest is in the family's folder.

#include "model/sink.h"

namespace rdmascope {

struct Family {
    const char* name;

    /// A lone record as a neutral row that holds it: a `logged` Completion or Event, a WorkRequest, a QueuePair, ...
    /// Null for a type that has no neutral meaning.
    std::unique_ptr<Row> (*to_neutral)(const Record& record) = nullptr;

    /// What a completion's `vendor_err` means, where a public source says.
    Text (*explain_vendor_error)(std::uint64_t code) = nullptr;

    /// Reads a raw image of a whole ring of `entry`, `stride` bytes apart. Finds the producer from owner bits or
    /// sequence numbers, and hands over a Ring and the written entries, oldest first. False if `entry` has no ring.
    bool (*read_ring_image)(const LayoutPtr& entry, std::size_t stride, Bytes image, Sink& sink) = nullptr;
};

std::span<const Family> families();
const Family* find_family(std::string_view name);

Family sif_family();
Family ehca_family();
Family hns_family();
Family hfi1_family();
Family mlx5_family();

} // namespace rdmascope
