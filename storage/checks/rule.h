#pragma once
// A rule is one function in one file of checks/rules/, and one line in checks/rules.cpp. It reads the neutral tables
// of one snapshot through an Inspection and reports what it is sure of. Where data is missing it says "cannot tell",
// or nothing. Rules run on every import: scan a table once, and look objects up in the index.

#include "checks/failures.h"
#include "query/wording.h"

#include <fmt/core.h>

namespace rdmascope {

/// `error`: something failed or is stuck. `warning`: it probably will. `info`: a healthy host can look like this.
enum class Severity : std::uint8_t { error, warning, info };

struct Subject {
    Text device;
    Number port, qpn, cqn, ctxt;
};

Subject subject_of(const QpEnd& qp);

struct Report {
    Severity severity = Severity::info;
    Subject about;
    std::string summary;           ///< The cause. It names its subject, so that it can stand alone.
    std::string advice;            ///< What to do. No host names, addresses or keys.
    std::vector<RowLink> evidence; ///< The most telling row first.
    NamedValues details;           ///< For scripts. `cause` tells a rule's cases apart. Nulls are dropped.
    const char* rule = nullptr;    ///< If not that of the rule that is running.
    Text origin;
    Number line;
    std::optional<SnapshotId> holder; ///< The snapshot that it goes to, if not the one that is inspected.

    /// Notes where and when a row was logged, by which `explain` puts the first error first.
    void place_at(const Row& logged, const Text& host, const Text& time);
};

class Inspection;

struct Rule {
    const char* name; ///< Public: never renamed.
    void (*check)(Inspection&);
};

/// In the order in which they run and their findings are shown.
std::span<const Rule> snapshot_rules();

class Inspection {
public:
    using Keep = std::function<void(SnapshotId holder, const Finding&)>;

    Inspection(Joins& joins, SnapshotId snapshot, Keep keep)
        : joins_(joins), snapshot_(snapshot), index_(joins.index(snapshot)), keep_(std::move(keep)),
          history_(joins.hosts().before(snapshot)) {}

    void run(const char* rule, const std::function<void()>& check);
    void report(Report report);

    SnapshotId snapshot() const { return snapshot_; }
    const Store& store() const { return joins_.store(); }
    const Hosts& hosts() const { return joins_.hosts(); }
    Joins& joins() const { return joins_; }
    SnapshotIndex& index() const { return index_; }

    /// The snapshot's rows of one table that meet an SQL condition.
    template <class RowType, class Visit>
    void each(const std::string& where, const Visit& visit) const {
        store().each<RowType>(snapshot_, visit, where);
    }

    /// SQL in which `?1` is the snapshot.
    Query query(const std::string& sql) const { return store().query(sql, {snapshot_}); }

    Failures& failures();

    /// The same machine's earlier snapshots of the same boot, the nearest first.
    const std::vector<SnapshotId>& history() const { return history_; }
    /// The nearest of them that is known to be a second or more older; null if there is none.
    SnapshotIndex* earlier() { return earlier_than(snapshot_, history_); }
    /// The same for any snapshot.
    SnapshotIndex* earlier_than(SnapshotId snapshot) { return earlier_than(snapshot, hosts().before(snapshot)); }
    /// "in the 40 s since snapshot 2"
    std::string since(SnapshotId before) const;

    /// The error or warning that one of these earlier rules gave for a QP; only its rule and advice are kept.
    const Report* alarm_on(const QpEnd& qp, std::initializer_list<std::string_view> rules) const;
    bool has_alarm_on(const Text& device, std::initializer_list<std::string_view> rules) const;

    /// With its process, and with its host and snapshot, if it is in another.
    std::string name_of(const QpEnd& qp) const { return qp_name_from(hosts(), snapshot_, qp); }
    /// "peer: rxe1 QP 103"
    RowLink link(std::string_view role, const QpEnd& qp) const;

private:
    SnapshotIndex* earlier_than(SnapshotId snapshot, const std::vector<SnapshotId>& history);

    Joins& joins_;
    SnapshotId snapshot_;
    SnapshotIndex& index_;
    Keep keep_;
    std::vector<SnapshotId> history_;
    std::optional<Failures> failures_;
    std::map<std::pair<std::string_view, Text>, std::map<Number, Report>> alarms_; ///< By rule, device and QP.
    const char* rule_ = "";
    std::uint64_t reported_ = 0;
};

} // namespace rdmascope
