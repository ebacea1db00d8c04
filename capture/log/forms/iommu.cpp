// DMA faults, as the IOMMU drivers of Intel, AMD and Arm print them.

#include "log/reading.h"
#include "log/status_words.h"
#include "model/fault.h"

namespace rdmascope::logs {
namespace {

constexpr const char* smmu_event = "SMMU event";

IommuFault fault_in(const Match& match, const Reading& reading) {
    IommuFault row;
    if (const Text requester = match.text("_requester")) {
        constexpr std::size_t length_without_domain = 7;
        row.device = requester->size() == length_without_domain ? "0000:" + *requester : *requester;
    }
    if (const Text access = match.text("_access"))
        row.access = squeezed(*access);
    reading.fill(row, match);
    return row;
}

void read_fault(const Match& match, Reading& reading) {
    IommuFault row = fault_in(match, reading);
    reading.add(row);
}

/// The flags say which way the access went only if the page was present.
void read_amd_fault(const Match& match, Reading& reading) {
    constexpr std::uint64_t present = 0x10;
    constexpr std::uint64_t write = 0x20;
    IommuFault row = fault_in(match, reading);
    if (const std::uint64_t flags = row.reason.value_or(0); (flags & (present | write)) != 0)
        row.access = (flags & write) != 0 ? "write" : "read";
    reading.add(row);
}

void start_smmu_event(const Match& match, Reading& reading) {
    reading.hold<IommuFault>(smmu_event,
                             {match.place, {{"iommu", "arm"}, {"reason", value_of(match.values, "reason")}}});
}

/// Four words follow. In a translation fault (0x10 to 0x13), the second has the direction and the third the address.
void read_smmu_word(const Match& match, Reading& reading) {
    auto* row = reading.held<IommuFault>(smmu_event, {match.place});
    if (row == nullptr)
        return;
    const std::uint64_t word = match.number("_word").value_or(0);
    const bool is_translation_fault = row->reason >= 0x10U && row->reason <= 0x13U;
    if (is_null(value_of(row->details, "stream_id"))) {
        row->detail("stream_id", word >> 32);
    } else if (is_translation_fault && !row->access) {
        row->access = (word >> 35 & 1) != 0 ? "read" : "write";
    } else if (is_translation_fault && !row->address) {
        row->address = word;
    }
}

} // namespace

Forms iommu_forms() {
    const std::string requester = R"({_requester:([\da-f]{4}:)?[\da-f]{2}:[\da-f]{2}\.\d})";
    return {
        // Before Linux 5.14 the reason is decimal.
        {"fault addr",
         Pattern(
             R"(\[DMA {_access:Read|Write}( NO_PASID| PASID {pasid:x})?\] Request device \[)" + requester +
             R"(\]( PASID \w+)? fault addr {address:x}( (DMAR:)?\[fault reason {reason:n}\][ ]*{description:.*})?)"),
         read_fault, "iommu=intel"},
        {"IO_PAGE_FAULT",
         Pattern(R"(Event logged \[IO_PAGE_FAULT( device=)" + requester +
                 R"()? domain={domain:x} address={address:x} flags={reason:x}\])"),
         read_amd_fault, "iommu=amd"},
        {"context fault", R"(Unhandled context fault: fsr={reason:x}, iova={address:x}, fsynr={fsynr:x})", read_fault,
         "iommu=arm"},
        {"arm-smmu", R"(arm-smmu-v3.*event {reason:x} received)", start_smmu_event},
        {"", R"(arm-smmu-v3\s+\S+:\s+{_word:x}$)", read_smmu_word, "", {}, smmu_event},
    };
}

} // namespace rdmascope::logs
