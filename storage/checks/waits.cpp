#include "checks/waits.h"

#include "checks/progress.h"
#include "checks/silent_peer.h"
#include "model/job.h"

#include <algorithm>

namespace rdmascope {
namespace {

bool is_halted(const Process* process) {
    return process != nullptr && (process->state == "stopped" || process->state == "exited");
}

class WaitFinder {
public:
    WaitFinder(Inspection& inspection, Processes& processes)
        : inspection_(inspection), joins_(inspection.joins()), processes_(processes) {}

    std::optional<Wait> wait_of(const QpEnd& qp) {
        const char* reason = reason_of_sender(qp);
        if (reason == nullptr && !may_wait_idly(qp))
            return std::nullopt;
        if (joins_.is_full())
            joins_.make_room(inspection_.snapshot());
        const std::optional<Peer> peer = joins_.peer_of(qp);
        const bool is_current = peer && are_close_in_time(inspection_.hosts(), qp.snapshot, peer->snapshot);
        const bool is_gone = peer && peer->qp == nullptr &&
                             std::string_view("peer-missing") == cause_of(diagnose_silence(inspection_, qp, peer));
        if (reason == nullptr && !(is_current && waits_idly(qp, *peer, is_gone)))
            return std::nullopt;
        Wait wait;
        wait.device = known(qp.device);
        wait.port = qp.port;
        wait.qpn = qp.qpn;
        wait.pid = processes_.owner_of(inspection_.index(), qp);
        const Process* process = processes_.find(qp.snapshot, wait.pid);
        wait.comm = process != nullptr && process->comm ? process->comm : wait.pid == qp.pid ? known(qp.comm) : Text();
        wait.reason = is_gone ? wait_reason::peer_gone : reason != nullptr ? reason : wait_reason::no_message;
        wait.peer = known(address_text(qp.peer_address));
        wait.peer_qpn = peer && peer->qp != nullptr ? peer->qp->qpn : qp.dest_qpn > 0U ? Number(qp.dest_qpn) : Number();
        wait.detail("is_sending", reason != nullptr ? 1 : 0);
        if (peer) {
            wait.peer_snapshot = peer->snapshot;
            wait.peer_pid = peer->qp != nullptr ? processes_.owner_of(joins_.index(peer->snapshot), *peer->qp)
                                                : former_owner(qp, *peer);
        }
        return wait;
    }

private:
    static const char* cause_of(const Diagnosis& diagnosis) {
        return diagnosis.cause != nullptr ? diagnosis.cause : "";
    }

    const char* reason_of_sender(const QpEnd& qp) const {
        if (inspection_.alarm_on(qp, {"receiver-not-ready"}) != nullptr)
            return wait_reason::no_receive;
        if (inspection_.alarm_on(qp, {"peer-gone", "no-progress"}) != nullptr)
            return wait_reason::no_answer;
        // The QP may have been repaired since, or have the number of the one that failed.
        if (inspection_.alarm_on(qp, {"retry-exceeded", "rnr-exceeded"}) == nullptr ||
            (!qp.is_in_error() && inspection_.failures().of(qp) == nullptr))
            return nullptr;
        return inspection_.alarm_on(qp, {"rnr-exceeded"}) != nullptr ? wait_reason::no_receive : wait_reason::timed_out;
    }

    /// Whether its peer is worth looking up, which in a large job costs more than all else.
    bool may_wait_idly(const QpEnd& qp) {
        if (!qp.pid || !qp.is_receiving() || is_halted(processes_.find(qp.snapshot, qp.pid)))
            return false;
        return (inspection_.earlier() != nullptr && !joins_.is_full()) ||
               std::ranges::any_of(joins_.places(qp.snapshot, std::string(qp.peer_address)), [&](const Place& place) {
                   return std::ranges::any_of(processes_.in(place.snapshot), [](const auto& entry) {
                       return is_halted(&entry.second) || entry.second.state == "blocked";
                   });
               });
    }

    /// Nearly every connection is idle at times. One counts only if its peer is in no state to send.
    bool waits_idly(const QpEnd& qp, const Peer& peer, bool is_gone) {
        const Number own_pid = processes_.owner_of(inspection_.index(), qp);
        const Process* own = processes_.find(qp.snapshot, own_pid);
        if (is_halted(own))
            return false;
        // Outside a job, a server may well keep the QPs of clients that have left.
        if (peer.qp == nullptr)
            return is_gone && own != nullptr && own->rank && has_rested(qp);
        SnapshotIndex& theirs = joins_.index(peer.snapshot);
        const Number pid = processes_.owner_of(theirs, *peer.qp);
        if (!pid || (pid == own_pid && peer.snapshot == qp.snapshot))
            return false;
        const Process* process = processes_.find(peer.snapshot, pid);
        if (is_halted(process))
            return true;
        if (!has_rested(qp))
            return false;
        return (process != nullptr && process->state == "blocked") || is_behind(theirs, *peer.qp);
    }

    /// Whether it has completions to read. A busy process nearly always has some, but other ones each time.
    bool is_behind(SnapshotIndex& theirs, const QpEnd& qp) {
        const auto cq = theirs.cq(known(qp.device), qp.recv_cqn);
        if (!cq || cq->pending.value_or(0) == 0)
            return false;
        SnapshotIndex* earlier = inspection_.earlier_than(qp.snapshot);
        return earlier == nullptr || left_unpolled(*earlier, theirs, *cq);
    }

    bool has_rested(const QpEnd& qp) const {
        SnapshotIndex* earlier = inspection_.earlier();
        const QpEnd* before = earlier != nullptr ? same_qp(*earlier, qp) : nullptr;
        return before != nullptr && before->next_psn == qp.next_psn && before->expected_psn == qp.expected_psn;
    }

    /// Who had the QP that is gone, if a snapshot from before shows it.
    Number former_owner(const QpEnd& qp, const Peer& peer) {
        constexpr std::size_t furthest_back = 3;
        const std::vector<SnapshotId> history = inspection_.hosts().before(peer.snapshot);
        for (const SnapshotId snapshot : std::span(history).first(std::min(history.size(), furthest_back))) {
            SnapshotIndex& then = joins_.index(snapshot);
            if (const QpEnd* former = then.qp({peer.device, qp.dest_qpn, peer.port});
                former && former->dest_qpn == qp.qpn)
                return processes_.owner_of(then, *former);
        }
        return std::nullopt;
    }

    Inspection& inspection_;
    Joins& joins_;
    Processes& processes_;
};

} // namespace

void record_waits(Inspection& inspection, Processes& processes, Sink& sink) {
    WaitFinder finder(inspection, processes);
    for (const QpEnd& qp : inspection.index().qps_if_any("dest_qpn > 0"))
        if (const std::optional<Wait> wait = qp.is_connected_type() ? finder.wait_of(qp) : std::nullopt)
            sink.add(*wait);
}

} // namespace rdmascope
