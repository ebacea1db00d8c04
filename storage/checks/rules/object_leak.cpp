// A process holds ever more objects of one kind. A job that starts up does too, but it uses them, and it stops.

#include "checks/rule.h"

namespace rdmascope {
namespace {

constexpr std::uint64_t least_growth = 100;
constexpr double longer_than_a_start = 600;

struct Kind {
    const char* table;
    const char* noun;
    const char* is_unused; ///< SQL
};

constexpr Kind kinds[]{
    {"qps", "QP", "state IN ('RESET', 'ERR')"},
    {"cqs", "CQ", "users = 0"},
    {"pds", "PD", "users = 0"},
    {"mrs", "memory region", "0"},
    {"srqs", "SRQ", "0"},
    {"cm_ids", "connection id", "0"},
    {"contexts", "device context", "0"},
};

struct Holding {
    std::uint64_t count = 0;
    std::uint64_t unused = 0;
    RowId newest = 0;
};

/// By pid and name.
using Holdings = std::map<std::pair<Number, Text>, Holding>;

Holdings holdings(Inspection& inspection, SnapshotId snapshot, const Kind& kind) {
    Holdings found;
    for (const std::vector<Value>& row : inspection.joins().index(snapshot).summary(
             fmt::format("SELECT pid, comm, count(*), sum({}), max(id) FROM {} WHERE snapshot = ?1 AND "
                         "comm IS NOT NULL GROUP BY pid, comm",
                         kind.is_unused, kind.table)))
        found[{number_of(row[0]), text_of(row[1])}] = {number_of(row[2]).value_or(0), number_of(row[3]).value_or(0),
                                                       static_cast<RowId>(number_of(row[4]).value_or(0))};
    return found;
}

/// Returns whether it found a leak.
bool check_span(Inspection& inspection, const Kind& kind, Holdings growing, SnapshotId first, SnapshotId middle) {
    constexpr std::uint64_t least_step = least_growth / 4;
    Holdings at_middle = holdings(inspection, middle, kind);
    std::erase_if(growing, [&](const auto& now) { return now.second.count < at_middle[now.first].count + least_step; });
    if (growing.empty())
        return false;
    Holdings at_first = holdings(inspection, first, kind);
    bool found = false;
    for (const auto& [owner, now] : growing) {
        const Holding& start = at_first[owner];
        const Holding& half = at_middle[owner];
        if (start.count == 0 || half.count < start.count + least_step || now.count < start.count + least_growth)
            continue;
        found = true;
        const bool are_unused = now.unused >= start.unused + least_growth;
        const bool is_long = inspection.hosts().seconds_between(first, inspection.snapshot()) >= longer_than_a_start;
        inspection.report(
            {.severity = are_unused || is_long ? Severity::warning : Severity::info,
             .summary = fmt::format("{} went from {} to {} to {} {}{}.", process_name(owner.second, owner.first),
                                    start.count, half.count, count_of(now.count, kind.noun), inspection.since(first),
                                    are_unused ? fmt::format(", and {} of them are unused", now.unused) : ""),
             .advice = "Unless its load has grown as much, it leaks them: look for an error or disconnect path that "
                       "does not destroy them.",
             .evidence = {{inspection.snapshot(), now.newest, fmt::format("one of them: {}", kind.noun)}},
             .details = {{"cause", kind.table}, {"pid", sql_value(owner.first)}}});
    }
    return found;
}

} // namespace

void check_object_leak(Inspection& inspection) {
    const std::vector<SnapshotId>& history = inspection.history();
    if (history.size() < 2)
        return;
    for (const Kind& kind : kinds) {
        if (inspection.store().count(inspection.snapshot(), kind.table) < static_cast<std::int64_t>(least_growth))
            continue;
        const Holdings now = holdings(inspection, inspection.snapshot(), kind);
        // The whole series shows a slow leak; its end shows that of a process which started late.
        if (!check_span(inspection, kind, now, history.back(), history[history.size() / 2 - 1]) && history.size() > 2)
            check_span(inspection, kind, now, history[1], history[0]);
    }
}

} // namespace rdmascope
