// An hns address table leads the adapter somewhere else than to its buffer.

#include "base/text.h"
#include "checks/rule.h"
#include "model/hop_entry.h"

#include <map>

namespace rdmascope {
namespace {

constexpr std::size_t most_evidence = 8;

struct Damage {
    HopEntry first;
    std::uint64_t count = 0;
    std::vector<RowLink> evidence;
};

const char* kind_of(const HopEntry& entry) {
    if (entry.owner == "qp" || entry.owner == "cq")
        return entry.owner == "qp" ? "QP" : "CQ";
    return entry.owner == "mr" ? "MR" : "SRQ";
}

std::string place_of(const HopEntry& entry) {
    if (entry.level == 0U && !entry.region && entry.hops.value_or(0) == 0)
        return "the root in its context";
    const std::string part = entry.owner == "srq_index" ? "index" : entry.region.value_or("");
    return fmt::format("the level {} entry for page {}{}", entry.level.value_or(0), entry.page.value_or(0),
                       part.empty() ? "" : " (" + part + ")");
}

std::string fault_of(const HopEntry& entry) {
    if (!entry.address && !entry.expected) // as in a redacted copy
        return "does not lead to what the driver allocated";
    if (!entry.address)
        return "lies past the end of its table";
    return fmt::format("holds {}, but {}", hex(*entry.address),
                       entry.expected
                           ? fmt::format("the {} is at {}", entry.points_to.value_or(""), hex(*entry.expected))
                           : "the driver allocated nothing for it");
}

Report report_of(Damage damage) {
    const HopEntry& entry = damage.first;
    Report report;
    report.severity = Severity::error;
    report.about.device = entry.device;
    report.about.port = entry.port;
    report.about.qpn = entry.owner == "qp" ? entry.number : std::nullopt;
    report.about.cqn = entry.owner == "cq" ? entry.number : std::nullopt;
    report.summary =
        fmt::format("The address tables of {} are wrong: {} {}{}.",
                    object_name(entry.device, kind_of(entry), entry.number), place_of(entry), fault_of(entry),
                    damage.count > 1 ? fmt::format("; {} entries differ in all", damage.count) : "");
    report.advice = "The adapter will use the wrong memory there. Only the driver writes these tables: look for a "
                    "fault in how it built them, or for a stray write or DMA into the table's page.";
    if (entry.level == 0U)
        report.advice += " The context is the copy in host memory, which the adapter may have moved on from.";
    report.evidence = std::move(damage.evidence);
    return report;
}

} // namespace

void check_hop_tables(Inspection& inspection) {
    std::map<std::tuple<Text, Text, Number, Number>, Damage> by_owner;
    inspection.each<HopEntry>("ok = 0", [&](const auto& entry) {
        Damage& damage = by_owner[{entry.device, entry.owner, entry.number, entry.port}];
        if (damage.count++ == 0)
            damage.first = entry;
        if (damage.evidence.size() < most_evidence)
            damage.evidence.push_back(link_to(entry, place_of(entry)));
    });
    for (auto& [owner, damage] : by_owner)
        inspection.report(report_of(std::move(damage)));
}

} // namespace rdmascope
