// A host did not answer when the job was captured.

#include "checks/cluster.h"

namespace rdmascope {

void check_host_unreachable(JobInspection& job) {
    std::vector<SnapshotId> unreachable = job.snapshots();
    std::erase_if(unreachable, [&](SnapshotId one) { return job.hosts().info(one).kind != unreachable_kind; });
    const bool are_most = unreachable.size() > 1 && 2 * unreachable.size() > job.snapshots().size();
    const char* advice =
        are_most ? "Most hosts did not, so check the way in first: their names, your keys, the network and --deadline."
                 : "If ssh to it usually works, it may have crashed or hung, which holds up every host that talks to "
                   "it. Look at its console.";
    for (const SnapshotId snapshot : unreachable) {
        const FleetHost& host = job.fleet().of(snapshot);
        for (const Stored<Problem>& problem : job.store().all<Problem>(snapshot))
            job.blame(host,
                      {.severity = Severity::warning,
                       .summary = fmt::format("{} did not answer: {}.", host.title(), problem.message.value_or("")),
                       .advice = advice,
                       .evidence = {link_to(problem, "problem: " + host.name)},
                       .details = {{"cause", are_most ? Value("most-hosts") : Value()}}});
    }
}

} // namespace rdmascope
