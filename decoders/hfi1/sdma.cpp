#include "hfi1/sdma.h"

#include "layout/catalog.h"

namespace rdmascope::hfi1 {

SdmaDescriptor descriptor(const Record& record) {
    SdmaDescriptor row;
    row.records = {record};
    row.address = record["phy_addr"];
    row.length = record["byte_count"];
    row.is_first = record["first_desc"];
    row.is_last = record["last_desc"];
    return row;
}

std::uint64_t producer_by_generation(const ring::Slots& descriptors) {
    constexpr std::uint64_t most_edits = 2;
    Number newest;
    bool packet_has_ended = false;
    std::uint64_t edits = 0; // After a packet's first descriptor, these hold header edits in place of a generation.
    for (std::uint64_t step = 0; step < most_edits + descriptors.count(); ++step) {
        const std::uint64_t slot = ring::distance(most_edits, step, descriptors.count());
        const Record record = make_record("hfi1_sdma_desc", descriptors[slot]);
        const bool is_first = record["first_desc"] != 0;
        const bool has_generation = is_first || edits == 0;
        edits = is_first ? record["header_mode"] / 2 : edits - (has_generation ? 0 : 1);
        if (step < most_edits)
            continue;
        if (all_zero(record.bytes) || (packet_has_ended && !is_first) ||
            (has_generation && newest && newest != record["generation"]))
            return slot;
        if (has_generation)
            newest = record["generation"];
        packet_has_ended = record["last_desc"] != 0;
    }
    return 0;
}

} // namespace rdmascope::hfi1
