// Several hosts fail towards one and the same port or host, which is then the likely culprit.

#include "checks/cluster.h"

#include <algorithm>

namespace rdmascope {
namespace {

struct Target {
    const FleetHost* host = nullptr;
    std::uint64_t count = 0;
    std::vector<const HostFailure*> failures;
    std::set<const FleetHost*> sources;
    std::set<std::string> peers;
};

/// Statuses that point away from the host that saw them.
bool blames_peer(const std::string& status) {
    return status.ends_with("RETRY_EXC_ERR") || status.starts_with("REM_");
}

std::string port_text(JobInspection& job, const Target& target) {
    const std::string& peer = *target.peers.begin();
    if (target.peers.size() > 1 || peer == target.host->name)
        return "";
    const auto places = job.joins().places(target.failures.front()->snapshot, address_in(peer));
    return places.size() == 1
               ? fmt::format(", all at {} ({})", object_name(places.front().device, "port", places.front().port), peer)
               : ", all at " + peer;
}

/// A host that hangs or dies logs nothing, so it is worth naming even where its address is not known.
std::string silent_host_text(JobInspection& job, const Target& target) {
    std::vector<const FleetHost*> silent;
    for (const FleetHost& host : job.fleet().all())
        if (!host.snapshots.empty() && !target.sources.contains(&host))
            silent.push_back(&host);
    return target.host->snapshots.empty() && silent.size() == 1 && silent.front()->addresses.empty()
               ? fmt::format(" That may be {}, the only host with no such failure.", silent.front()->title())
               : "";
}

} // namespace

void check_common_target(JobInspection& job) {
    std::map<std::string, Target> targets;
    std::map<const FleetHost*, std::uint64_t> by_source;
    std::uint64_t total = 0;
    for (const HostFailure& failure : job.failures()) {
        if (failure.peer.empty() || !blames_peer(failure.status))
            continue;
        const FleetHost& host = job.fleet().at(failure.peer, *failure.host);
        Target& target = targets.try_emplace(host.name, Target{&host}).first->second;
        target.failures.push_back(&failure);
        target.sources.insert(failure.host);
        target.peers.insert(failure.peer);
        target.count += failure.count;
        by_source[failure.host] += &host == failure.host ? 0 : failure.count;
        total += failure.count;
    }
    const auto most = std::ranges::max_element(targets, {}, [](const auto& entry) { return entry.second.count; });
    if (most == targets.end())
        return;
    const Target& target = most->second;
    // A host that is cut off fails towards all the others, which says nothing against them.
    total -= by_source[target.host];
    if (target.sources.size() < 2 || target.count * 2 <= total)
        return;
    Report report{.severity = Severity::error,
                  .summary = fmt::format("{} of the {} that name a peer, from {}, point at {}{}.{}",
                                         grouped_digits(target.count), count_of(total, "failure"),
                                         count_of(target.sources.size(), "host"), target.host->title(),
                                         port_text(job, target), silent_host_text(job, target)),
                  .advice = "Start there: see whether that host or its process died, then check its port, cable and "
                            "switch port. The other hosts are probably only victims.",
                  .details = {{"target", target.host->name},
                              {"follows_from", job.has_blamed(*target.host) ? Value("blocking-process") : Value()}}};
    constexpr std::size_t most_shown = 5;
    for (std::size_t i = 0; i < std::min(most_shown, target.failures.size()); ++i)
        report.evidence.push_back(target.failures[i]->link());
    job.blame(*target.host, std::move(report));
}

} // namespace rdmascope
