#include "checks/wait_graph.h"

#include <algorithm>

namespace rdmascope {

WaitGraph::WaitGraph(JobInspection& job) {
    std::map<std::pair<const FleetHost*, Number>, Party*> known;
    const auto party = [&](const FleetHost& host, Number pid, SnapshotId snapshot) {
        Party*& found = known[{&host, pid}];
        return found != nullptr ? found : found = &parties_.emplace_back(Party{&host, pid, snapshot});
    };
    // Two processes often have many QPs between them.
    for (Query row = job.query("SELECT snapshot, min(id), pid, comm, reason, details ->> 'is_sending', peer, "
                               "peer_snapshot, peer_pid FROM waits WHERE {} AND coalesce(peer_snapshot, peer) IS NOT "
                               "NULL GROUP BY 1, 3, 5, 6, 7, 9 ORDER BY 2 LIMIT 1000000");
         row.next();) {
        const auto snapshot = row.id(0);
        auto theirs = row.id(7);
        theirs = job.hosts().has(theirs) ? theirs : 0; // A flight recorder may have removed it.
        Party* from = party(job.fleet().of(snapshot), number_of(row[2]), snapshot);
        Party* to = party(theirs != 0 ? job.fleet().of(theirs) : job.fleet().at(to_text(row[6]), *from->host),
                          number_of(row[8]), theirs);
        from->comm = text_of(row[3]);
        from->waits.push_back(edges_.size());
        to->waited_by.push_back(edges_.size());
        edges_.push_back({from, to, snapshot, row.id(1), to_text(row[4]), number_of(row[5]) == 1U});
    }
}

std::vector<const Party*> WaitGraph::victims_of(const std::vector<const Party*>& roots) const {
    std::vector<const Party*> found = roots;
    std::set<const Party*> seen(roots.begin(), roots.end());
    for (std::size_t next = 0; next < found.size(); ++next)
        for (const std::size_t edge : found[next]->waited_by)
            if (seen.insert(edges_[edge].from).second)
                found.push_back(edges_[edge].from);
    found.erase(found.begin(), found.begin() + std::ssize(roots));
    return found;
}

std::vector<const Party*> WaitGraph::cycle() const {
    std::set<const Party*> entered;
    for (const Party& start : parties_) {
        std::vector<const Party*> path{&start};
        std::map<const Party*, std::size_t> next_wait{{&start, 0}}; // Of those on the path.
        for (entered.insert(&start); !path.empty();) {
            const Party* last = path.back();
            if (next_wait[last] == last->waits.size()) {
                next_wait.erase(last);
                path.pop_back();
                continue;
            }
            const WaitEdge& edge = edges_[last->waits[next_wait[last]++]];
            if (edge.reason != wait_reason::no_receive || edge.to == last || !edge.to->pid)
                continue;
            if (next_wait.contains(edge.to))
                return {std::ranges::find(path, edge.to), path.end()};
            if (entered.insert(edge.to).second) {
                path.push_back(edge.to);
                next_wait[edge.to] = 0;
            }
        }
    }
    return {};
}

} // namespace rdmascope
