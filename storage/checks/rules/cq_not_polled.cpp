// The same completion is still the oldest unpolled one in a later snapshot.

#include "checks/progress.h"

#include <algorithm>

namespace rdmascope {
namespace {

/// A busy ring comes round to the same slot, and some programs give every request one id.
bool cannot_be_a_later_lap(Inspection& inspection, SnapshotIndex& earlier, const Stored<Completion>& oldest) {
    const QpEnd* qp = inspection.joins().qp_of(oldest);
    if (oldest.wqe_index || qp == nullptr)
        return oldest.wqe_index.has_value();
    if (const QpEnd* before = same_qp(earlier, *qp); before != nullptr && oldest.side == QueueSide::recv &&
                                                     qp->expected_psn && qp->expected_psn == before->expected_psn)
        return true;
    const auto all = inspection.index().completions(*qp);
    return all.size() > 1 && std::ranges::count(all, oldest.wr_id, &Completion::wr_id) == 1;
}

} // namespace

void check_cq_not_polled(Inspection& inspection) {
    SnapshotIndex* earlier = inspection.earlier();
    if (earlier == nullptr)
        return;
    inspection.each<CompletionQueue>("pending > 0", [&](const Stored<CompletionQueue>& cq) {
        const auto now = left_unpolled(*earlier, inspection.index(), cq);
        const auto before = earlier->cq(cq.device, cq.cqn);
        if (!now || !before)
            return;
        const bool is_filling = cq.pending > before->pending && cannot_be_a_later_lap(inspection, *earlier, *now);
        // Programs leave send completions lying for as long as they like, but a message has a sender that may wait.
        constexpr double longer_than_a_pause = 5;
        const bool has_unread_message =
            now->side == QueueSide::recv && cannot_be_a_later_lap(inspection, *earlier, *now) &&
            inspection.hosts().seconds_between(earlier->snapshot(), inspection.snapshot()) >= longer_than_a_pause;
        const std::string name = object_name(cq.device, "CQ", cq.cqn);
        const std::string owner = process_name(cq.comm, cq.pid);
        inspection.report(
            {.severity = is_filling ? Severity::warning : Severity::info,
             .about = {.device = cq.device, .cqn = cq.cqn},
             .summary = fmt::format("{}{} has not been polled {}: it holds {}{}.", name,
                                    owner.empty() ? "" : " (" + owner + ")", inspection.since(earlier->snapshot()),
                                    count_of(cq.pending.value_or(0), "completion"),
                                    is_filling ? fmt::format(", up from {}", before->pending.value_or(0)) : ""),
             .advice = "See whether its owner is stopped or stuck (`ps -o stat,wchan -p PID`). If it sleeps on a "
                       "completion channel, it must arm the CQ and then "
                       "poll once more before it waits.",
             .evidence = {link_to(cq, "CQ: " + name), link_to(*now, "oldest: " + completion_text(*now)),
                          link_to(*before, "before: " + name)},
             .details = {{"cause", has_unread_message ? Value("unread-messages") : Value()}}});
    });
}

} // namespace rdmascope
