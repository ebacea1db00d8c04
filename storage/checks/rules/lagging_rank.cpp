// The rank that a collective library's own reports show to be dead, silent or behind.

#include "checks/cluster.h"
#include "model/job.h"

#include <algorithm>

namespace rdmascope {
namespace {

using Reports = std::vector<Stored<RankReport>>;

struct Suspects {
    std::set<std::uint64_t> ranks;
    Reports reports;
    std::uint64_t waiting = 0;
};

constexpr const char* stack_advice =
    "Read that rank's own output for an exception or the OOM killer. If it is still there, take its stack with "
    "`py-spy dump -p PID`: it may be loading data, or may have skipped a collective that the others called.";

const FleetHost* host_of_rank(JobInspection& job, const Suspects& suspects) {
    if (!suspects.reports.empty() && (suspects.reports[0].host || suspects.reports[0].ip)) {
        const Stored<RankReport>& first = suspects.reports[0];
        return &job.fleet().at(first.ip.value_or(first.host.value_or("")), job.fleet().of(first.snapshot, first.host));
    }
    return suspects.ranks.empty() ? nullptr : job.fleet().of_rank(*suspects.ranks.begin());
}

void report_suspects(JobInspection& job, const Suspects& suspects, const char* cause, Severity severity,
                     const std::string& text, const Reports& witnesses) {
    const FleetHost* host = host_of_rank(job, suspects);
    const std::size_t count = std::max(suspects.ranks.size(), suspects.reports.size());
    const Number pid = suspects.reports.empty() ? Number() : suspects.reports[0].pid;
    const std::string who = !suspects.ranks.empty()
                                ? fmt::format("Rank{} {}", count > 1 ? "s" : "", ranges_text(suspects.ranks))
                            : count > 1 ? count_of(count, "process")
                                        : "A process";
    const std::string where = joined({object_name({}, "pid", pid), host != nullptr ? "on " + host->name : ""}, " ");
    Report report{.severity = severity,
                  .summary =
                      fmt::format("{}{} {} {}.", who,
                                  where.empty() ? "" : fmt::format(" ({}{})", count > 1 ? "the first is " : "", where),
                                  count > 1 ? "are" : "is", text),
                  .advice = stack_advice,
                  .details = {{"cause", cause},
                              {"rank", suspects.ranks.empty() ? Value() : sql_value(*suspects.ranks.begin())},
                              {"pid", sql_value(pid)},
                              {"waiting", suspects.waiting > 0 ? sql_value(suspects.waiting) : Value()}}};
    constexpr std::size_t most_cited = 3;
    for (const Reports* rows : {&suspects.reports, &witnesses})
        for (const auto& row : std::span(*rows).first(std::min(rows->size(), most_cited)))
            report.evidence.push_back(link_to(
                row, fmt::format("{}: {}", row.state.value_or(""),
                                 row.rank ? object_name({}, "rank", row.rank) : object_name({}, "pid", row.pid))));
    host != nullptr ? job.blame(*host, std::move(report)) : job.report(std::move(report));
}

/// NCCL's RAS names them itself. A process that it calls dead is also missing from each of its communicators.
bool check_named_by_ras(JobInspection& job, const Reports& all) {
    constexpr std::tuple<const char*, Severity, const char*> kinds[]{
        {"dead", Severity::error, "dead, says NCCL's RAS"},
        {"silent", Severity::error, "not answering NCCL's RAS"},
        {"behind", Severity::warning,
         "behind the other ranks, says NCCL's RAS; that is a fault if a second report shows the same count"}};
    for (const auto& [state, severity, text] : kinds) {
        Suspects suspects;
        std::set<std::pair<Text, Number>> processes;
        for (const auto& row : all)
            if (row.state == state && (processes.emplace(row.ip, row.pid).second || !row.pid))
                suspects.reports.push_back(row);
        if (suspects.reports.empty())
            continue;
        // Each communicator numbers its ranks anew.
        const auto ranked = std::ranges::find_if(all, [&](const RankReport& row) {
            return row.rank && processes.contains({row.ip, row.pid});
        });
        for (const auto& row : all)
            if (ranked != all.end() && row.rank && row.communicator == ranked->communicator &&
                processes.contains({row.ip, row.pid}))
                suspects.ranks.insert(*row.rank);
        report_suspects(job, suspects, (std::string("rank-") + state).c_str(), severity, text, {});
        return true;
    }
    return false;
}

/// Among the ranks of the group that timed out first, those that had not reached the operation, or said nothing.
void check_timeouts(JobInspection& job, const Reports& all) {
    const auto first = std::ranges::find(all, Text("timed-out"), &RankReport::state);
    if (first == all.end())
        return;
    Reports timed_out;
    std::set<std::uint64_t> heard, waiting;
    std::uint64_t size = 0;
    Number furthest;
    for (const auto& row : all) {
        size = std::max({size, row.size.value_or(0), row.rank ? *row.rank + 1 : 0});
        if (row.rank && (row.state == "timed-out" || row.state == "alerted"))
            heard.insert(*row.rank);
        if (row.state == "timed-out" && row.communicator == first->communicator) {
            timed_out.push_back(row);
            waiting.insert(row.rank.value_or(0));
            furthest = timed_out.size() == 1 || !furthest ? row.operation
                       : row.operation                    ? std::min(furthest, row.operation)
                                                          : furthest;
        }
    }
    Suspects suspects{.waiting = waiting.size()};
    for (const auto& row : all)
        if (row.state == "alerted" && row.rank && row.communicator == first->communicator && row.operation &&
            row.operation < furthest && !waiting.contains(*row.rank) && suspects.ranks.insert(*row.rank).second)
            suspects.reports.push_back(row);
    const std::string others =
        fmt::format("{} timed out in {}", count_of(waiting.size(), "rank"),
                    furthest ? fmt::format("collective operation {}", *furthest) : "a collective operation");
    if (!suspects.ranks.empty())
        return report_suspects(
            job, suspects, "rank-behind", Severity::error,
            fmt::format("behind: {}, which {} never started", others, suspects.ranks.size() > 1 ? "they" : "it"),
            timed_out);
    // A paste may have left most ranks out, and a smaller group never had them.
    if (!first->communicator && size - heard.size() <= heard.size() / 2)
        for (std::uint64_t rank = 0; rank < size; ++rank)
            if (!heard.contains(rank))
                suspects.ranks.insert(rank);
    if (!suspects.ranks.empty())
        return report_suspects(job, suspects, "rank-silent", Severity::warning,
                               fmt::format("silent, and so suspect: {}, and the input has no such line from {}", others,
                                           suspects.ranks.size() > 1 ? "them" : "it"),
                               timed_out);
    job.report({.summary = sentence_case(others) + ". Cannot tell which rank held it up, or whether the network did.",
                .advice = "Give the logs of all ranks together: the one that is silent or behind is the suspect.",
                .evidence = {link_to(*first, "timed-out: " + object_name({}, "rank", first->rank))},
                .details = {{"cause", "collective-timeout"}}});
}

} // namespace

void check_lagging_rank(JobInspection& job) {
    Reports all;
    for (Query row = job.query("SELECT DISTINCT snapshot FROM ranks WHERE {}"); row.next();)
        std::ranges::move(job.store().all<RankReport>(row.id(0)), std::back_inserter(all));
    if (!check_named_by_ras(job, all))
        check_timeouts(job, all);
}

} // namespace rdmascope
