// Several hosts fail towards one and the same port or host, which is then the likely culprit.

#include "checks/cluster.h"

#include <algorithm>

namespace rdmascope {
namespace {

struct Target {
    std::uint64_t count = 0;
    std::vector<const HostFailure*> failures;
    std::set<std::string_view> sources;
    std::set<std::string> ports;
};

/// Statuses that point away from the host that saw them.
bool blames_peer(const std::string& status) {
    return status.ends_with("RETRY_EXC_ERR") || status.starts_with("REM_");
}

} // namespace

void check_common_target(Inspection& inspection) {
    const std::vector<HostFailure> failures = failures_across_hosts(inspection);
    std::map<std::string, Target> targets;
    std::uint64_t total = 0;
    for (const HostFailure& failure : failures) {
        if (failure.peer.empty() || !blames_peer(failure.status))
            continue;
        const auto places = inspection.joins().places(inspection.snapshot(), address_in(failure.peer));
        const bool is_known = places.size() == 1;
        Target& target = targets[is_known ? host_of(inspection.hosts(), places.front().snapshot) : failure.peer];
        target.failures.push_back(&failure);
        target.sources.insert(failure.host);
        if (is_known)
            target.ports.insert(
                fmt::format("{} ({})", object_name(places.front().device, "port", places.front().port), failure.peer));
        target.count += failure.count;
        total += failure.count;
    }
    const auto most = std::ranges::max_element(targets, {}, [](const auto& entry) { return entry.second.count; });
    if (most == targets.end() || most->second.sources.size() < 2 || most->second.count * 2 <= total)
        return;
    const auto& [name, target] = *most;
    Report report{.severity = Severity::error,
                  .summary = fmt::format("{} of the {} that name a peer, from {}, point at {}{}.", target.count,
                                         count_of(total, "failure"), count_of(target.sources.size(), "host"), name,
                                         target.ports.size() == 1 ? ", all at " + *target.ports.begin() : ""),
                  .advice = "Start there: see whether that host or its process died, then check its port, cable and "
                            "switch port. The other hosts are probably only victims.",
                  .details = {{"target", name}}};
    constexpr std::size_t most_shown = 5;
    for (std::size_t i = 0; i < std::min(most_shown, target.failures.size()); ++i)
        report.evidence.push_back(target.failures[i]->link());
    inspection.report(std::move(report));
}

} // namespace rdmascope
