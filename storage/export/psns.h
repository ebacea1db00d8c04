#pragma once
// The first PSN of each request in a send queue. Drivers record it for all requests, for those already sent, or never.

#include "model/row.h"

namespace rdmascope {

enum class PsnBasis : std::uint8_t {
    recorded,
    counted,   ///< From a request that has one.
    estimated, ///< From the QP's next PSN, taken to be that of the first outstanding request.
    placeholder
};

struct RequestPsn {
    Number first; ///< Not yet cut to the transport's width.
    Number count; ///< The PSNs that the request takes, if that is known.
    bool is_outstanding = false;
    PsnBasis basis = PsnBasis::recorded;
};

/// Gives a first PSN to each request of a queue, oldest first, that has none.
void fill_psns(std::vector<RequestPsn>& queue, Number next_psn);

} // namespace rdmascope
