// Only a completion frees send slots. A queue that is full of requests that ask for none never takes another.

#include "checks/rule.h"

#include <algorithm>

namespace rdmascope {

void check_send_queue_full(Inspection& inspection) {
    for (const QpEnd& qp : inspection.index().qps_if_any("sq_outstanding > 0")) {
        if (!qp.is_sending() || qp.sq_depth.value_or(0) == 0 || qp.sq_outstanding < qp.sq_depth)
            continue;
        const auto requests = inspection.index().outstanding_sends(qp);
        const auto is_silent = [](const WorkRequest& request) { return request.signalled == 0U; };
        if (requests.size() < qp.sq_depth || !std::ranges::all_of(requests, is_silent))
            continue;
        inspection.report(
            {.severity = Severity::error,
             .about = subject_of(qp),
             .summary = fmt::format("The send queue of {} is full, and none of its {} asks for a completion, so the "
                                    "application never learns that a slot is free.",
                                    qp_name(qp), count_of(requests.size(), "request")),
             .advice = "Set IBV_SEND_SIGNALED on at least one request in each queue's length, and poll its completion.",
             .evidence = {inspection.link("QP", qp),
                          link_to(requests.back(), "last request: " + request_text(requests.back()))}});
    }
}

} // namespace rdmascope
