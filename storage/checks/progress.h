#pragma once
// Whether a send queue moves, and what it waits for.

#include "checks/rule.h"

namespace rdmascope {

enum class SendProgress : std::uint8_t { unknown, some, none };

/// Since `Inspection::earlier`. One snapshot never shows that there is none.
SendProgress send_progress(Inspection& inspection, const QpEnd& qp);

/// The same QP in another snapshot of its machine, and not a later one that was given its number.
const QpEnd* same_qp(SnapshotIndex& other, const QpEnd& qp);

/// The oldest request that is sure to be unfinished and to need a receive at the peer, which may be null.
std::optional<Stored<WorkRequest>> send_awaiting_receive(SnapshotIndex& index, const QpEnd& qp, const QpEnd* peer);

} // namespace rdmascope
