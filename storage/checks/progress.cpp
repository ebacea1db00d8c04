#include "checks/progress.h"

#include "query/ends.h"

#include <algorithm>

namespace rdmascope {
namespace {

bool is_same_request(const WorkRequest& a, const WorkRequest& b) {
    return a.slot == b.slot && a.wqe_index == b.wqe_index && a.wr_id == b.wr_id && a.opcode == b.opcode &&
           a.length == b.length && (!a.first_psn || !b.first_psn || a.first_psn == b.first_psn);
}

bool is_same_entry(const Completion& a, const Completion& b) {
    return a.slot == b.slot && a.qpn == b.qpn && a.wr_id == b.wr_id && a.wqe_index == b.wqe_index &&
           a.status == b.status;
}

/// The packets of a long message go out one by one, and those of one that is refused go out again and again.
bool is_inside_long_message(Inspection& inspection, const QpEnd& qp, const QpEnd& before, const WorkRequest& oldest) {
    if (!qp.next_psn || qp.next_psn == before.next_psn || !oldest.last_psn || oldest.first_psn == oldest.last_psn)
        return false;
    const auto peer = inspection.joins().peer_of(qp);
    const bool is_refused = peer && peer->qp != nullptr && peer->qp->expected_psn
                                ? peer->qp->expected_psn == oldest.first_psn
                                : qp.rnr_waiting == 1U || before.rnr_waiting == 1U;
    return !is_refused && psn_distance(*qp.next_psn, *oldest.last_psn) <= 0;
}

/// Each finding of a series takes over from the one before it, so that none has to look further back.
Stall stall_since(Inspection& inspection, SnapshotIndex& earlier, const QpEnd& before) {
    Stall stall{earlier.snapshot(),
                inspection.hosts().seconds_between(earlier.snapshot(), inspection.snapshot()).value_or(0)};
    if (const auto last = earlier.finding("no-progress", before); last && detail_number(*last, "since_snapshot")) {
        stall.since = static_cast<SnapshotId>(detail_number(*last, "since_snapshot").value_or(0));
        stall.seconds += real_of(value_of(last->details, "seconds")).value_or(0);
    }
    return stall;
}

} // namespace

const QpEnd* same_qp(SnapshotIndex& other, const QpEnd& qp) {
    const QpEnd* found = other.qp(qp.identity());
    const bool is_same = found != nullptr && found->pid == qp.pid && found->type == qp.type &&
                         found->send_cqn == qp.send_cqn && found->dest_qpn == qp.dest_qpn;
    return is_same ? found : nullptr;
}

SendProgress send_progress(Inspection& inspection, const QpEnd& qp) {
    SnapshotIndex* earlier = inspection.earlier();
    const QpEnd* before = earlier != nullptr ? same_qp(*earlier, qp) : nullptr;
    if (before == nullptr || !before->is_sending())
        return {};
    const auto then = earlier->outstanding_sends(*before);
    const auto now = inspection.index().outstanding_sends(qp);
    if (then.empty() || now.empty())
        return {};
    if (!is_same_request(then.front(), now.front()))
        return {.has_moved = true};
    // A ring comes round to the same slot, and programs reuse ids: only a counter shows that it is the same request.
    const bool is_counted = now.front().wqe_index || (now.front().first_psn && then.front().first_psn) ||
                            (qp.next_psn && qp.next_psn == before->next_psn);
    if (!is_counted || !is_awaited(then) || is_inside_long_message(inspection, qp, *before, now.front()))
        return {};
    return {.stall = stall_since(inspection, *earlier, *before)};
}

std::optional<Stored<Completion>> left_unpolled(SnapshotIndex& earlier, SnapshotIndex& index,
                                                const CompletionQueue& cq) {
    const auto before = earlier.cq(cq.device, cq.cqn);
    if (!before || before->pid != cq.pid || before->pending.value_or(0) == 0 || before->pending > cq.pending)
        return std::nullopt;
    // A ring that moved while it was read gives no sure cursors.
    for (SnapshotIndex* one : {&earlier, &index})
        if (const auto ring = one->ring(cq.device, "cq", cq.cqn); ring && ring->state == "unstable")
            return std::nullopt;
    const auto then = earlier.oldest_pending(cq.device, cq.cqn);
    const auto now = index.oldest_pending(cq.device, cq.cqn);
    return then && now && is_same_entry(*then, *now) ? now : std::nullopt;
}

std::vector<const QpEnd*> working_senders(Inspection& inspection) {
    std::vector<const QpEnd*> senders;
    for (const QpEnd& qp : inspection.index().qps_if_any("sq_outstanding > 0"))
        if (qp.is_sending() && inspection.failures().of(qp) == nullptr)
            senders.push_back(&qp);
    return senders;
}

bool is_awaited(const std::vector<Stored<WorkRequest>>& outstanding) {
    return std::ranges::any_of(outstanding, [](const WorkRequest& one) { return one.signalled != 0U; });
}

Report waiting_report(Inspection& inspection, const QpEnd& qp, const QpEnd* peer, const Stored<WorkRequest>& request,
                      const std::string& why, const SendProgress& progress) {
    Report report{.about = subject_of(qp),
                  .summary = fmt::format("{} cannot deliver {}: {}. It has {} outstanding{}.", qp_name(qp),
                                         request_text(request), why, count_of(qp.sq_outstanding.value_or(0), "request"),
                                         progress.stall ? ", and has completed none " + progress.stall->text() : ""),
                  .evidence = {link_to(request, "request: " + request_text(request)), inspection.link("QP", qp)},
                  .details = {{"peer", sql_value(known(address_text(qp.peer_address)))}}};
    if (peer != nullptr)
        report.evidence.push_back(inspection.link("peer", *peer));
    return report;
}

std::optional<Stored<WorkRequest>> send_awaiting_receive(SnapshotIndex& index, const QpEnd& qp, const QpEnd* peer) {
    // A live queue that keeps moving waits for nothing, and its peer was read at another moment.
    const auto ring = index.ring(known(qp.device), side_name(QueueSide::send), qp.qpn, qp.port);
    if (ring && ring->state == "unstable")
        return std::nullopt;
    for (Stored<WorkRequest>& request : index.outstanding_sends(qp)) {
        const std::string opcode = request.opcode.value_or("");
        const bool needs_receive = opcode.starts_with("SEND") || opcode == "RDMA_WRITE_WITH_IMM";
        if (peer != nullptr && peer->expected_psn && request.first_psn && request.last_psn) {
            if (psn_distance(*peer->expected_psn, *request.last_psn) > 0)
                continue;
            // A send takes its receive with its first packet.
            const std::int64_t arrived = psn_distance(*peer->expected_psn, *request.first_psn);
            const bool is_next = arrived == 0 || (arrived > 0 && opcode == "RDMA_WRITE_WITH_IMM");
            return needs_receive && is_next ? std::optional(std::move(request)) : std::nullopt;
        }
        if (needs_receive && (request.signalled != 0U || qp.rnr_waiting == 1U))
            return std::move(request);
        if (request.signalled != 0U && qp.rnr_waiting != 1U)
            break;
    }
    return std::nullopt;
}

} // namespace rdmascope
