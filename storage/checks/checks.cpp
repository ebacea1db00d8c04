#include "checks/checks.h"

#include "checks/cluster.h"
#include "checks/host_causes.h"
#include "checks/packet_joins.h"
#include "checks/waits.h"
#include "model/finding.h"

#include <algorithm>
#include <fmt/format.h>

namespace rdmascope {
namespace {

/// Bounds the work of one import into a store of a whole cluster.
constexpr std::size_t most_renewed = 16;

/// Findings without evidence are the source's own, and stay.
void remove_findings(StoreWriter& writer, SnapshotId snapshot, const std::string& where) {
    const Store& store = writer.store();
    const std::string condition = "evidence IS NOT NULL AND " + where;
    if (store.query("SELECT 1 FROM findings WHERE snapshot = ? AND " + condition, {snapshot}).next())
        writer.remove_rows(snapshot, "findings", condition);
}

void check_snapshot(StoreWriter& writer, Joins& joins, Processes& processes, SnapshotId snapshot) {
    remove_findings(writer, snapshot, "1");
    if (writer.store().count(snapshot, "waits") > 0)
        writer.remove_rows(snapshot, "waits");
    joins.make_room(snapshot);
    joins.index(snapshot).forget_findings();
    writer.extend_snapshot(snapshot, [&](Sink& sink) {
        Inspection inspection(joins, snapshot, [&](SnapshotId, const Finding& finding) { sink.add(finding); });
        for (const Rule& rule : snapshot_rules())
            inspection.run(rule.name, [&] { rule.check(inspection); });
        record_waits(inspection, processes, sink);
    });
}

/// Other machines' snapshots with a QP that has failed or is stuck for a reason that may lie in this one.
std::set<SnapshotId> snapshots_waiting_for(Joins& joins, Processes& processes, SnapshotId snapshot,
                                           const std::vector<SnapshotId>& others) {
    std::set<SnapshotId> waiting;
    std::set<std::string> own;
    each_own_address(joins.store(), {snapshot}, [&](const std::string& address, const Place&) { own.insert(address); });
    if (own.empty())
        return waiting;
    Query row = joins.store().query(fmt::format("SELECT DISTINCT snapshot, details ->> 'peer' FROM findings WHERE "
                                                "snapshot IN ({}) AND severity <> 'info' AND json_valid(details)",
                                                fmt::join(others, ", ")));
    while (waiting.size() < most_renewed && row.next())
        if (own.contains(address_in(to_text(row[1]))))
            waiting.insert(row.id(0));
    // A QP that is gone leaves nothing here that leads to its peer, so the peers are searched, while they are few.
    SnapshotIndex& index = joins.index(snapshot);
    if (others.size() <= most_renewed)
        for (Query sender =
                 joins.store().query(fmt::format("SELECT snapshot, dgid, dlid FROM qps WHERE snapshot IN ({}) "
                                                 "AND sq_outstanding > 0",
                                                 fmt::join(others, ", ")));
             sender.next();)
            if (own.contains(port_address(text_of(sender[1]), number_of(sender[2]))))
                waiting.insert(sender.id(0));
    for (const QpEnd& qp : index.qps())
        if (waiting.size() < most_renewed && (!qp.is_receiving() || index.receives_posted(qp) == 0U))
            if (const auto peer = joins.peer_of(qp); peer && peer->qp != nullptr && peer->qp->is_sending())
                waiting.insert(peer->snapshot);
    // Those that only wait for a message from a process that is held up here.
    for (const QpEnd& qp : index.qps())
        if (const Process* owner = processes.find(snapshot, qp.pid); waiting.size() < most_renewed &&
                                                                     owner != nullptr && owner->state != "running" &&
                                                                     owner->state != "sleeping")
            if (const auto peer = joins.peer_of(qp))
                waiting.insert(peer->snapshot);
    return waiting;
}

void check_job(StoreWriter& writer, Joins& joins, Processes& processes, SnapshotId newest) {
    std::vector<SnapshotId> snapshots = joins.hosts().of_other_machines(newest);
    const bool is_alone = snapshots.empty();
    snapshots.push_back(newest);
    std::vector<std::string> names;
    for (const JobRule& rule : job_rules())
        names.emplace_back(rule.name);
    // One host's series keeps each moment's findings. Of many hosts, only the latest look at them all counts.
    const std::string is_of_job = fmt::format("rule IN ('{}')", fmt::join(names, "', '"));
    std::set<SnapshotId> holders{newest};
    if (!is_alone)
        for (Query row = writer.store().query("SELECT snapshot FROM findings WHERE " + is_of_job); row.next();)
            holders.insert(row.id(0));
    for (const SnapshotId holder : holders)
        remove_findings(writer, holder, is_of_job);

    std::map<SnapshotId, std::vector<Finding>> findings;
    joins.make_room(newest);
    Inspection inspection(joins, newest,
                          [&](SnapshotId holder, const Finding& one) { findings[holder].push_back(one); });
    JobInspection job(inspection, processes, snapshots);
    for (const JobRule& rule : job_rules())
        inspection.run(rule.name, [&] { rule.check(job); });
    for (const auto& held : findings)
        writer.extend_snapshot(held.first, [&](Sink& sink) {
            for (const Finding& finding : held.second)
                sink.add(finding);
        });
}

std::set<SnapshotId> to_check_again(Joins& joins, Processes& processes, const std::vector<SnapshotId>& added) {
    std::set<SnapshotId> renewed;
    if (added.size() == joins.hosts().size())
        return renewed;
    for (const SnapshotId snapshot : added) {
        joins.make_room(snapshot);
        if (const std::vector<SnapshotId> others = joins.hosts().of_other_machines(snapshot); !others.empty())
            renewed.merge(snapshots_waiting_for(joins, processes, snapshot, others));
        for (const SnapshotId log : logs_explained_by(joins.store(), snapshot))
            renewed.insert(log);
        // Snapshots arrive in any order, and rules look back over two.
        const std::vector<SnapshotId> later = joins.hosts().after(snapshot);
        renewed.insert(later.begin(), later.begin() + std::min<std::ptrdiff_t>(std::ssize(later), 2));
    }
    return renewed;
}

void check_added(StoreWriter& writer, Joins& joins, std::vector<SnapshotId> added,
                 const std::function<void()>& before_each) {
    const Hosts& hosts = joins.hosts();
    std::erase_if(added, [&](SnapshotId snapshot) { return !hosts.has(snapshot); }); // A full disk takes them back.
    if (added.empty())
        return;
    if (writer.store().query("SELECT 1 FROM packets").next())
        for (const SnapshotId snapshot : added)
            join_packets(writer, snapshot);
    Processes processes(writer.store());
    std::set<SnapshotId> due = to_check_again(joins, processes, added);
    due.insert(added.begin(), added.end());
    std::vector<SnapshotId> in_order(due.begin(), due.end());
    std::ranges::stable_sort(in_order, {}, [&](SnapshotId snapshot) { return hosts.time_of(snapshot); });
    const bool is_one_machine = hosts.machine_count() == 1;
    for (const SnapshotId snapshot : in_order) {
        if (before_each)
            before_each();
        check_snapshot(writer, joins, processes, snapshot);
        if (is_one_machine)
            check_job(writer, joins, processes, snapshot);
    }
    // The verdict is of the newest moment, also when an older one has just been added.
    if (!is_one_machine)
        check_job(writer, joins, processes, std::ranges::max(hosts.all(), {}, [&](SnapshotId snapshot) {
                      return std::pair(hosts.time_of(snapshot), snapshot);
                  }));
}

} // namespace

Checker::Checker(StoreWriter& writer) : writer_(writer) {}

Checker::~Checker() = default;

void Checker::check(std::vector<SnapshotId> added, const std::function<void()>& before_each) {
    if (added.empty())
        return;
    // Nothing is kept past a failure, which may take snapshots back and free their ids.
    std::unique_ptr<Joins> joins = std::move(joins_);
    if (joins)
        joins->catch_up();
    else
        joins = std::make_unique<Joins>(writer_.store());
    check_added(writer_, *joins, std::move(added), before_each);
    joins_ = std::move(joins);
}

} // namespace rdmascope
