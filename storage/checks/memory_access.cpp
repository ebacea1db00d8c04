#include "checks/memory_access.h"

#include "base/text.h"

namespace rdmascope {
namespace {

bool is_key_to_all_memory(SnapshotIndex& index, const MemoryAccess& access) {
    // A kernel QP can use its domain's own key, which has no region.
    if (access.through.pid)
        return false;
    const auto domain = index.domain(known(access.through.device), access.through.pdn);
    return !domain || (access.is_remote ? domain->unsafe_global_rkey == access.key
                                        : domain->local_dma_lkey.value_or(access.key.value_or(0)) == access.key);
}

/// Empty if the access lies inside the region, or if that is not known.
std::string overrun_text(const MemoryRegion& region, const MemoryAccess& access) {
    if (!region.iova || !region.length || !access.address || region.type == "DMA" || region.length == 0U)
        return "";
    const std::uint64_t start = lacks_right(region.access.value_or(""), "ZERO_BASED") ? *region.iova : 0;
    if (*access.address < start)
        return fmt::format("starts {} before", count_of(start - *access.address, "byte"));
    const std::uint64_t offset = *access.address - start;
    if (offset >= *region.length)
        return "starts past the end of";
    const std::uint64_t room = *region.length - offset;
    return access.length > room
               ? fmt::format("runs {} past the end of", count_of(access.length.value_or(0) - room, "byte"))
               : "";
}

} // namespace

bool lacks_right(const Text& rights, std::string_view right) {
    return rights && rights->find(right) == std::string::npos;
}

Diagnosis diagnose_access(Inspection& inspection, const MemoryAccess& access) {
    if (!access.key)
        return {};
    SnapshotIndex& index = inspection.joins().index(access.through.snapshot);
    const std::string device(access.through.device);
    const std::string away = elsewhere(inspection.hosts(), inspection.snapshot(), access.through.snapshot);
    const char* key_name = access.is_remote ? "rkey" : "lkey";
    const auto region =
        access.is_remote ? index.region_with_rkey(device, access.key) : index.region_with_lkey(device, access.key);
    if (!region) {
        if (!index.lists_every_key(device) || is_key_to_all_memory(index, access))
            return {};
        return {"no-such-key",
                fmt::format("{}{} has no memory region with {} {}", device, away, key_name, hex(*access.key)),
                access.is_remote ? "Check how the key reaches this side, and that the peer keeps the region registered "
                                   "until every request to it has completed."
                                 : "Use the lkey of the region that holds the buffer, and keep it registered until the "
                                   "request has completed."};
    }
    const std::string name = fmt::format("{} {}{}", device, region_text(*region), away);
    const std::vector<RowLink> evidence{link_to(*region, "memory: " + name)};
    if (detail_text(*region, "state") == "invalid")
        return {"invalid-key", fmt::format("the key of {} is invalidated", name),
                "Invalidate a key only after the last request that uses it has completed.", evidence};
    if (region->pdn && access.through.pdn && region->pdn != access.through.pdn)
        return {
            "wrong-domain",
            fmt::format("{} is in PD {}, and the QP that reaches it in PD {}", name, *region->pdn, *access.through.pdn),
            "Register the memory in the protection domain of the QP that uses it.", evidence};
    if (const std::string overrun = overrun_text(*region, access); !overrun.empty())
        return {"out-of-range", fmt::format("{} {} {}", access.is_remote ? "it" : "its buffer", overrun, name),
                "Check the offset and length against the size that was registered.", evidence};
    if (lacks_right(region->access, access.right))
        return {"no-permission", fmt::format("{} was registered without {}", name, access.right),
                fmt::format("Register the region with IBV_ACCESS_{}, or use another one.", access.right), evidence};
    return {};
}

} // namespace rdmascope
