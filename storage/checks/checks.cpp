#include "checks/checks.h"

#include "checks/rule.h"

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

void run_rules(StoreWriter& writer, Joins& joins, SnapshotId snapshot, std::span<const Rule> rules) {
    writer.extend_snapshot(snapshot, [&](Sink& findings) {
        Inspection inspection(joins, snapshot, findings);
        for (const Rule& rule : rules)
            inspection.run(rule);
    });
}

/// Other machines' snapshots in which a QP has failed or waits, with its peer in this one.
std::vector<SnapshotId> snapshots_waiting_for(const Joins& joins, SnapshotId snapshot) {
    const std::vector<SnapshotId> others = joins.hosts().of_other_machines(snapshot);
    std::set<std::string> own;
    if (!others.empty())
        each_own_address(joins.store(), snapshot,
                         [&](const std::string& address, const Place&) { own.insert(address); });
    std::vector<SnapshotId> waiting;
    for (const SnapshotId other : others) {
        if (own.empty() || waiting.size() == most_renewed)
            break;
        Query row = joins.store().query(
            "SELECT details ->> 'peer', NULL FROM findings WHERE snapshot = ?1 AND json_valid(details) UNION ALL "
            "SELECT dgid, dlid FROM qps WHERE snapshot = ?1 AND sq_outstanding > 0",
            {other});
        bool waits = false;
        while (!waits && row.next())
            waits = own.contains(address_in(to_text(row[0]))) || own.contains(port_address({}, number_of(row[1])));
        if (waits)
            waiting.push_back(other);
    }
    return waiting;
}

} // namespace

void run_checks(StoreWriter& writer, SnapshotId snapshot) {
    Joins joins(writer.store());
    std::vector<SnapshotId> checked = snapshots_waiting_for(joins, snapshot);
    if (const SnapshotId later = joins.hosts().next(snapshot))
        checked.push_back(later);
    checked.insert(checked.begin(), snapshot);
    for (const SnapshotId one : checked) {
        remove_findings(writer, one, "1");
        run_rules(writer, joins, one, snapshot_rules());
    }
    for (const SnapshotId other : joins.hosts().of_other_machines(snapshot))
        for (const Rule& rule : cluster_rules())
            remove_findings(writer, other, fmt::format("rule = '{}'", rule.name));
    run_rules(writer, joins, snapshot, cluster_rules());
}

} // namespace rdmascope
