#pragma once
// Whether a queue moves, and what it waits for.

#include "checks/rule.h"

namespace rdmascope {

/// How long a send queue has stood still.
struct Stall {
    SnapshotId since = 0; ///< The first of the series in which it stood where it does now.
    double seconds = 0;

    /// "in the 40 s since snapshot 2"
    std::string text() const { return fmt::format("in the {} since snapshot {}", duration_text(seconds), since); }
};

/// With neither, it is not known.
struct SendProgress {
    bool has_moved = false;
    std::optional<Stall> stall;
};

/// Since `Inspection::earlier`. One snapshot never shows a stall.
SendProgress send_progress(Inspection& inspection, const QpEnd& qp);

/// A CQ's oldest unpolled completion, if it was that in the earlier snapshot too.
std::optional<Stored<Completion>> left_unpolled(SnapshotIndex& earlier, SnapshotIndex& index,
                                                const CompletionQueue& cq);

/// The QPs that have sends outstanding, and no error.
std::vector<const QpEnd*> working_senders(Inspection& inspection);

/// A request that asks for no completion stays outstanding after it is done.
bool is_awaited(const std::vector<Stored<WorkRequest>>& outstanding);

/// Says that a request cannot be delivered, and `why`, in a clause. The severity and advice are left to the rule.
Report waiting_report(Inspection& inspection, const QpEnd& qp, const QpEnd* peer, const Stored<WorkRequest>& request,
                      const std::string& why, const SendProgress& progress);

/// The same QP in another snapshot of its machine, and not a later one that was given its number.
const QpEnd* same_qp(SnapshotIndex& other, const QpEnd& qp);

/// The oldest request that is sure to be unfinished and to need a receive at the peer, which may be null.
std::optional<Stored<WorkRequest>> send_awaiting_receive(SnapshotIndex& index, const QpEnd& qp, const QpEnd* peer);

} // namespace rdmascope
