#pragma once
// sif's ring entries as rows of the neutral model. Each row holds its record, and only what that record alone says.

#include "model/completion.h"
#include "model/event.h"
#include "model/queue_pair.h"

namespace rdmascope::sif {

/// From a `psif_cq_entry`, as `logged`.
Completion completion(const Record& cqe);

/// Sets `opcode` and `side` from a psif_wc_opcode, and `wr_id` or `wqe_index` from the raw wc_id that goes with it.
void set_request(Completion& row, std::uint64_t opcode, std::uint64_t wc_id);

/// The name of a psif_tsu_error_types code, with its meaning where one is known.
Text explain_vendor_error(std::uint64_t code);

/// From a `psif_eq_entry`, as `logged`. Its `type` is the mask of its 20 status bits, and `name` joins their names.
Event event(const Record& eqe);

/// From a send queue slot, or as much of it as there is. The first buffer of a gather list needs the list's offset.
WorkRequest send_request(Bytes slot, Number sgl_offset = {});

/// From a receive queue slot.
WorkRequest receive_request(Bytes slot);

} // namespace rdmascope::sif
