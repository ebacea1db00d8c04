#include "checks/hosts.h"

#include "base/text.h"
#include "checks/snapshot_index.h"

#include <cmath>

namespace rdmascope {

Hosts::Hosts(const Store& store) {
    std::map<Number, Text> guids;
    for (Query row = store.query("SELECT snapshot, min(node_guid) FROM devices GROUP BY snapshot"); row.next();)
        guids[number_of(row[0])] = text_of(row[1]);
    for (const Snapshot& snapshot : store.snapshots()) {
        const Text& guid = guids[snapshot.id];
        // Logs and listings that name no machine are taken for nobody else's.
        const bool is_named = guid || (snapshot.host && snapshot.kind != "log");
        moments_[snapshot.id] = {
            snapshot, is_named ? snapshot.host.value_or("") + "/" + guid.value_or("") : std::to_string(snapshot.id),
            snapshot.taken_at ? parse_utc(*snapshot.taken_at) : Real()};
    }
}

Real Hosts::seconds_between(SnapshotId first, SnapshotId second) const {
    const Moment& from = moments_.at(first);
    const Moment& to = moments_.at(second);
    return from.time && to.time ? *to.time - *from.time : Real();
}

SnapshotId Hosts::neighbour(SnapshotId snapshot, bool later) const {
    const Moment& own = moments_.at(snapshot);
    const auto precedes = [&](const Moment& a, const Moment& b) {
        const bool is_before = std::pair(a.time, a.info.id) < std::pair(b.time, b.info.id);
        return &a != &b && is_before == later;
    };
    const Moment* nearest = nullptr;
    for (const auto& [id, moment] : moments_)
        if (moment.machine == own.machine && precedes(own, moment) && (!nearest || precedes(moment, *nearest)))
            nearest = &moment;
    if (nearest == nullptr)
        return 0;
    const Real gap = seconds_between(snapshot, nearest->info.id);
    if (!gap || !own.info.uptime || !nearest->info.uptime)
        return nearest->info.id;
    const double ran = *nearest->info.uptime - *own.info.uptime;
    constexpr double clock_slack = 60;
    const bool rebooted = ran * *gap < 0 || std::abs(ran - *gap) > clock_slack;
    return rebooted ? 0 : nearest->info.id;
}

SnapshotId Hosts::previous(SnapshotId snapshot) const {
    return neighbour(snapshot, false);
}

SnapshotId Hosts::next(SnapshotId snapshot) const {
    return neighbour(snapshot, true);
}

SnapshotId Hosts::a_second_before(SnapshotId snapshot) const {
    constexpr int most_steps = 100;
    SnapshotId before = previous(snapshot);
    for (int step = 0; before != 0 && step < most_steps; ++step, before = previous(before))
        if (seconds_between(before, snapshot) >= 1.0)
            return before;
    return 0;
}

std::vector<SnapshotId> Hosts::of_other_machines(SnapshotId snapshot) const {
    const auto distance = [&](SnapshotId other) {
        return std::abs(seconds_between(snapshot, other).value_or(HUGE_VAL));
    };
    std::map<std::string_view, SnapshotId> nearest;
    for (const auto& [id, moment] : moments_) {
        if (moment.machine == moments_.at(snapshot).machine)
            continue;
        SnapshotId& best = nearest[moment.machine];
        if (best == 0 || distance(id) <= distance(best))
            best = id;
    }
    std::vector<SnapshotId> others;
    others.reserve(nearest.size());
    for (const auto& [machine, id] : nearest)
        others.push_back(id);
    return others;
}

} // namespace rdmascope
