#include "report/job.h"

#include "checks/cluster.h"
#include "query/among.h"
#include "report/lasting.h"
#include "report/verdict.h"

#include <algorithm>
#include <fmt/format.h>
#include <unordered_map>

namespace rdmascope {
namespace {

constexpr std::string_view host_roles[]{"culprit", "unreachable", "missing",       "faulty",
                                        "victim",  "cannot-tell", "no-fault-found"};

constexpr const char* bears_on_the_job = "severity <> 'info' OR rule IN ('odd-one-out', 'blocking-process')";

/// The findings that a host gets when another is at fault.
bool points_at_peer(const Finding& finding) {
    constexpr std::string_view rules[]{"retry-exceeded", "rnr-exceeded",  "receiver-not-ready", "no-progress",
                                       "peer-gone",      "peer-timeout",  "qp-in-error",        "send-queue-full",
                                       "stale-state",    "counter-rising"};
    return std::ranges::count(rules, finding.rule.value_or("")) > 0;
}

class JobReader {
public:
    JobReader(const Store& store, const std::vector<SnapshotId>& snapshots, Hosts hosts)
        : store_(store), among_(among_sql(snapshots)), lasting_(store, snapshots, std::move(hosts)),
          hosts_(lasting_.hosts()), fleet_(store, hosts_, snapshots) {
        entries_.reserve(fleet_.all().size());
        read_findings(snapshots);
        read_waits();
        for (const FleetHost& host : fleet_.all())
            describe(host, entries_[&host]);
        read_traits();
    }

    void judge_quiet_hosts() {
        std::vector<SnapshotId> quiet;
        for (const auto& [host, entry] : entries_)
            if (entry.row.role.empty())
                quiet.push_back(entry.row.snapshot);
        const std::set<SnapshotId> clear = all_clear_among(store_, quiet);
        for (auto& [host, entry] : entries_)
            if (entry.row.role.empty())
                entry.row.role = clear.contains(entry.row.snapshot) ? "no-fault-found" : "cannot-tell";
    }

    /// Without the verdict.
    JobReport report() {
        std::vector<std::pair<std::tuple<bool, const std::string_view*, HostOrder>, Entry*>> order;
        order.reserve(entries_.size());
        for (const FleetHost& host : fleet_.all()) {
            Entry& entry = entries_[&host];
            order.push_back(
                {{&host != culprit_host_, std::ranges::find(host_roles, entry.row.role), host_order(host.name)},
                 &entry});
        }
        std::ranges::stable_sort(order, [](const auto& one, const auto& other) { return one.first < other.first; });
        JobReport report{.culprit = culprit_, .log_writers = log_writers()};
        report.hosts.reserve(order.size());
        for (const auto& [key, entry] : order) {
            entry->position = report.hosts.size();
            report.hosts.push_back(entry->row);
        }
        for (const auto& [key, victims] : waiting_) {
            const auto& [target, pid, reason] = key;
            FoldedWait& wait = report.waits.emplace_back(FoldedWait{reason, entries_[target].position, pid});
            for (const FleetHost* victim : victims)
                wait.victims.push_back(entries_[victim].position);
            std::ranges::sort(wait.victims);
        }
        std::ranges::sort(report.waits, {},
                          [](const FoldedWait& wait) { return std::pair(-std::ssize(wait.victims), wait.target); });
        return report;
    }

private:
    struct Entry {
        JobHost row;
        bool has_own_fault = false, waits = false;
        std::size_t position = 0;
    };

    void read_findings(const std::vector<SnapshotId>& snapshots) {
        each_among<Finding>(
            store_, snapshots,
            [&](const Stored<Finding>& finding) {
                if (lasting_.is_shown(finding))
                    add_finding(finding);
            },
            bears_on_the_job);
        // A process that is merely waited for is a suspect only once something has gone wrong that nothing else
        // explains.
        const auto any_host = [&](bool Entry::*is_such) {
            return std::ranges::any_of(entries_, [&](const auto& entry) { return entry.second.*is_such; });
        };
        if (culprit_ && culprit_->severity == "info" && (!any_host(&Entry::waits) || any_host(&Entry::has_own_fault))) {
            culprit_.reset();
            culprit_host_ = nullptr;
        }
    }

    void add_finding(const Stored<Finding>& finding) {
        const Text name = detail_text(finding, "host");
        const bool is_of_job = is_across_hosts(finding.rule);
        const FleetHost* host = !is_of_job ? &fleet_.of(finding.snapshot, name)
                                : name     ? &fleet_.called(*name)
                                           : nullptr;
        const auto weight = [](const Finding& one) {
            return std::tuple(one.severity == "info", job_rule_rank(one.rule), severity_rank(one));
        };
        // The first to fail is as likely the first victim.
        const bool accuses = finding.severity == "info" ? finding.rule == "blocking-process" && host != nullptr
                                                        : is_of_job && finding.rule != "first-to-fail" &&
                                                              detail_text(finding, "cause") != "most-hosts";
        if (accuses && (!culprit_ || weight(finding) < weight(*culprit_))) {
            culprit_ = finding;
            culprit_host_ = host;
        }
        if (host == nullptr || finding.rule == "first-to-fail")
            return;
        Entry& entry = entries_[host];
        if (finding.rule == "odd-one-out") {
            std::string trait = detail_text(finding, "cause").value_or("");
            std::ranges::replace(trait, '-', '_');
            if (std::ranges::count(entry.row.odd, trait) == 0)
                entry.row.odd.push_back(trait);
        }
        if (finding.severity == "info")
            return;
        ++(finding.severity == "error" ? entry.row.errors : entry.row.warnings);
        if (!entry.row.worst || weight(finding) < weight(*entry.row.worst))
            entry.row.worst = std::make_shared<Stored<Finding>>(finding);
        entry.has_own_fault = entry.has_own_fault || !points_at_peer(finding);
        entry.waits = entry.waits || points_at_peer(finding);
        // A log's failures have no QP, and so no row in `waits`.
        if (const Text peer = detail_text(finding, "peer");
            peer && points_at_peer(finding) && store_.count(finding.snapshot, "waits") == 0)
            waiting_[{&fleet_.at(*peer, *host), Number(), finding.rule == "retry-exceeded" ? "timed-out" : "no-answer"}]
                .insert(host);
    }

    void read_waits() {
        for (Query row = store_.query("SELECT DISTINCT snapshot, reason, peer, peer_snapshot, peer_pid FROM waits "
                                      "WHERE coalesce(peer_snapshot, peer) IS NOT NULL AND " +
                                      among_);
             row.next();) {
            const SnapshotId theirs = row.id(3);
            const FleetHost& host = fleet_.of(row.id(0));
            const FleetHost& target = hosts_.has(theirs) ? fleet_.of(theirs) : fleet_.at(to_text(row[2]), host);
            waiting_[{&target, number_of(row[4]), to_text(row[1])}].insert(&host);
            entries_[&host].waits = entries_[&host].waits || &target == culprit_host_;
        }
        // In a series, one snapshot may know the process that is waited for, and another only its host.
        for (const auto& [key, victims] : waiting_)
            if (const auto vague = waiting_.find({std::get<0>(key), Number(), std::get<2>(key)});
                std::get<1>(key) && vague != waiting_.end())
                for (const FleetHost* victim : victims)
                    vague->second.erase(victim);
        std::erase_if(waiting_, [](const auto& wait) { return wait.second.empty(); });
        std::map<const FleetHost*, bool> waits_for_another;
        for (const auto& [key, victims] : waiting_)
            for (const FleetHost* victim : victims)
                waits_for_another[victim] |= victim != std::get<0>(key);
        for (const auto& [host, for_another] : waits_for_another)
            entries_[host].has_own_fault |= entries_[host].waits && !for_another;
    }

    void describe(const FleetHost& host, Entry& entry) const {
        JobHost& row = entry.row;
        row.name = host.name;
        row.snapshot = host.snapshots.empty() ? 0 : host.snapshots.back();
        row.ranks = ranges_text(host.ranks);
        for (const std::string& address : host.addresses)
            if (!address.starts_with("fe80:") || host.addresses.size() == 1)
                row.addresses += (row.addresses.empty() ? "" : ", ") + address_text(address);
        row.role = row.snapshot != 0 && hosts_.info(row.snapshot).kind == unreachable_kind ? "unreachable"
                   : &host == culprit_host_                                                ? "culprit"
                   : row.snapshot == 0                                                     ? "missing"
                   : entry.has_own_fault                                                   ? "faulty"
                   : entry.waits                                                           ? "victim"
                                                                                           : "";
        row.is_only_suspect = &host == culprit_host_ && culprit_ && culprit_->severity != "error";
    }

    std::map<SnapshotId, std::string> log_writers() const {
        std::map<SnapshotId, std::string> writers;
        for (const FleetHost& host : fleet_.all())
            for (const SnapshotId snapshot : host.snapshots)
                if (const Snapshot& info = hosts_.info(snapshot); info.kind == "log" && !info.host)
                    if (const auto [writer, is_first] = writers.emplace(snapshot, host.name); !is_first)
                        writer->second.clear();
        std::erase_if(writers, [](const auto& writer) { return writer.second.empty(); });
        return writers;
    }

    void read_traits() {
        std::unordered_multimap<SnapshotId, NamedValues*> by_snapshot(entries_.size());
        for (auto& [host, entry] : entries_) {
            const SnapshotId snapshot = entry.row.snapshot;
            for (const std::string_view name : host_traits)
                entry.row.traits.emplace_back(
                    name, name == "kernel" && snapshot != 0 ? sql_value(hosts_.info(snapshot).kernel) : Value());
            by_snapshot.emplace(snapshot, &entry.row.traits);
        }
        for (const char* sql :
             {"SELECT snapshot, min(device), driver, firmware, pcie_width FROM devices WHERE {} GROUP BY 1",
              "SELECT snapshot, min(device || port), mtu, rate FROM ports WHERE {} GROUP BY 1"})
            for (Query row = store_.query(fmt::format(fmt::runtime(sql), among_)); row.next();)
                for (auto [host, end] = by_snapshot.equal_range(row.id(0)); host != end; ++host)
                    for (std::size_t column = 2; column < row.columns().size(); ++column)
                        for (auto& [name, value] : *host->second)
                            if (name == row.columns()[column])
                                value = row[column];
    }

    const Store& store_;
    std::string among_;
    LastingFindings lasting_;
    const Hosts& hosts_;
    Fleet fleet_;
    std::unordered_map<const FleetHost*, Entry> entries_;
    std::map<std::tuple<const FleetHost*, Number, std::string>, std::set<const FleetHost*>> waiting_;
    std::optional<Stored<Finding>> culprit_;
    const FleetHost* culprit_host_ = nullptr;
};

/// "3 hosts: node1, node2, node3"; nothing for none.
std::string hosts_text(const JobReport& report, const std::function<bool(const JobHost&)>& is_meant, const char* what) {
    constexpr std::size_t most_named = 4;
    std::vector<std::string> names;
    for (const JobHost& host : report.hosts)
        if (is_meant(host))
            names.push_back(host.name);
    const std::size_t count = names.size();
    names.resize(std::min(count, most_named));
    return count == 0 ? ""
                      : fmt::format("{} {}: {}{}.", count_of(count, "host"), what, joined(names, ", "),
                                    count > most_named ? " and others" : "");
}

JobReport with_verdict(JobReport report) {
    const auto with_role = [&](const char* role, const char* what) {
        return hosts_text(
            report, [&](const JobHost& host) { return host.role == role; }, what);
    };
    const std::string victims = with_role("victim", "waiting or failing for a peer");
    const bool has_several =
        std::ranges::count_if(report.hosts, [](const JobHost& host) { return host.snapshot != 0; }) > 1;
    if (!has_several || (!report.culprit && victims.empty()))
        return report;
    report.verdict = {
        {report.culprit && report.culprit->severity != "error" ? "Suspect" : "Culprit",
         report.culprit
             ? fmt::format("{} [{}]", report.culprit->summary.value_or(""), report.culprit->rule.value_or(""))
             : "Cannot tell: nothing points at one host or process."},
        {"Victims", victims},
        {"Faulty", with_role("faulty", "with other faults")},
        {"Missing",
         joined({with_role("unreachable", "that did not answer"),
                 hosts_text(
                     report, [](const JobHost& host) { return host.snapshot == 0; }, "that the input only names")},
                " ")},
        {"Next",
         report.culprit ? report.culprit->advice.value_or("") : "Capture or add the hosts that they point at."}};
    std::erase_if(report.verdict, [](const auto& line) { return line.second.empty(); });
    return report;
}

/// Those with a finding that bears on the job, that wait or that are waited for.
std::set<SnapshotId> snapshots_in_trouble(const Store& store) {
    std::set<SnapshotId> found;
    for (Query row = store.query(fmt::format("SELECT snapshot FROM findings WHERE {} UNION SELECT snapshot FROM waits "
                                             "UNION SELECT peer_snapshot FROM waits",
                                             bears_on_the_job));
         row.next();)
        found.insert(row.id(0));
    return found;
}

} // namespace

JobReport job_report(const Store& store, const std::vector<SnapshotId>& snapshots) {
    JobReader reader(store, snapshots, Hosts(store));
    reader.judge_quiet_hosts();
    return with_verdict(reader.report());
}

std::optional<JobReport> job_outline(const Store& store, const std::vector<Snapshot>& snapshots) {
    const std::set<SnapshotId> in_trouble = snapshots_in_trouble(store);
    std::vector<std::string> names;
    std::set<std::string> wanted;
    for (const Snapshot& snapshot : snapshots) {
        if (!is_real_name(snapshot.host) || snapshot.kind == "log") // then only its rows tell whose it is
            return std::nullopt;
        names.push_back(short_name(snapshot.host.value_or("")));
        if (in_trouble.contains(snapshot.id) || snapshot.kind == unreachable_kind)
            wanted.insert(names.back());
    }
    std::vector<Snapshot> read;
    std::map<HostOrder, SnapshotId> others;
    for (std::size_t i = 0; i < snapshots.size(); ++i)
        if (wanted.contains(names[i]))
            read.push_back(snapshots[i]);
        else
            others[host_order(names[i])] = snapshots[i].id;
    if (others.size() <= wanted.size())
        return std::nullopt;
    Hosts hosts(store, std::move(read));
    const std::vector<SnapshotId> ids = hosts.all();
    JobReport report = JobReader(store, ids, std::move(hosts)).report();
    if (std::ranges::count(report.hosts, 0, &JobHost::snapshot) > 0) // it may be one of the others, by its address
        return std::nullopt;
    report.hosts.reserve(report.hosts.size() + others.size());
    for (const auto& [order, snapshot] : others)
        report.hosts.push_back({.name = std::string(std::get<2>(order)), .snapshot = snapshot});
    return with_verdict(std::move(report));
}

JobReport job_verdict(const Store& store, const std::vector<SnapshotId>& snapshots) {
    const Text kind = snapshots.size() == 1 ? snapshot_info(store, snapshots[0]).kind : Text();
    return kind && kind != "log" && kind != "folder" ? JobReport()
                                                     : with_verdict(JobReader(store, snapshots, Hosts(store)).report());
}

HostOrder host_order(std::string_view name) {
    return {name.substr(0, name.find_last_not_of("0123456789") + 1), name.size(), name};
}

void provide_hosts_view(const Store& store, const std::vector<SnapshotId>& snapshots) {
    std::vector<NamedValues> rows;
    for (const JobHost& host : job_report(store, snapshots).hosts) {
        NamedValues& row = rows.emplace_back(
            NamedValues{{"host", host.name},
                        {"role", host.role},
                        {"is_only_suspect", std::int64_t{host.role == "culprit" && host.is_only_suspect}},
                        {"ranks", sql_value(known(host.ranks))},
                        {"snapshot", host.snapshot != 0 ? Value(host.snapshot) : Value()},
                        {"errors", sql_value(host.errors)},
                        {"warnings", sql_value(host.warnings)},
                        {"worst", host.worst ? sql_value(host.worst->rule) : Value()},
                        {"odd", sql_value(known(joined(host.odd, ", ")))},
                        {"addresses", sql_value(known(host.addresses))}});
        row.insert(row.end(), host.traits.begin(), host.traits.end());
    }
    store.provide_view("hosts", rows);
}

} // namespace rdmascope
