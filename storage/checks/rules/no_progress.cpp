// The same request is still the oldest outstanding one in a later snapshot.

#include "checks/progress.h"

namespace rdmascope {

void check_no_progress(Inspection& inspection) {
    SnapshotIndex* earlier = inspection.earlier();
    if (earlier == nullptr)
        return;
    constexpr double longer_than_usual_retries = 30;
    const bool is_long =
        inspection.hosts().seconds_between(earlier->snapshot(), inspection.snapshot()) >= longer_than_usual_retries;
    for (const QpEnd& qp : inspection.index().qps_if_any("sq_outstanding > 0")) {
        if (!qp.is_sending() || inspection.failures().of(qp) != nullptr ||
            send_progress(inspection, qp) != SendProgress::none)
            continue;
        const auto oldest = inspection.index().outstanding_sends(qp).front();
        inspection.report(
            {.severity = is_long ? Severity::error : Severity::warning,
             .about = subject_of(qp),
             .summary = fmt::format("{} has completed nothing {}, with {} outstanding. The oldest is {}.", qp_name(qp),
                                    inspection.since(earlier->snapshot()),
                                    count_of(qp.sq_outstanding.value_or(0), "request"), request_text(oldest)),
             .advice = "Look at the peer: its state, its posted receives and its port. With a timeout of 0 or an "
                       "rnr_retry of 7, a QP waits for ever.",
             .evidence = {link_to(oldest, "request: " + request_text(oldest)), inspection.link("QP", qp),
                          inspection.link("before", *same_qp(*earlier, qp))},
             .details = {{"peer", sql_value(known(address_text(qp.peer_address)))}}});
    }
}

} // namespace rdmascope
