// A sender is retrying, perhaps for ever, because its peer has no receive posted. Both QPs say RTS.

#include "checks/progress.h"
#include "checks/rule.h"

namespace rdmascope {
namespace {

void check_sender(Inspection& inspection, const QpEnd& qp) {
    const auto found = inspection.joins().peer_of(qp);
    const QpEnd* peer = found ? found->qp : nullptr;
    const Number posted = peer ? inspection.joins().index(peer->snapshot).receives_posted(*peer) : Number();
    const bool is_retrying = qp.rnr_waiting == 1U;
    const bool is_peer_empty = posted == 0U && peer->is_receiving();
    if (!is_peer_empty && !(is_retrying && !posted))
        return;
    const auto request = send_awaiting_receive(inspection.index(), qp, peer);
    if (!request)
        return;
    // Busy, healthy connections run out of receives for a moment now and then.
    const SendProgress progress = send_progress(inspection, qp);
    const bool is_one_moment = peer != nullptr && peer->snapshot == qp.snapshot;
    Severity severity = is_retrying && is_peer_empty   ? Severity::error
                        : is_retrying || is_one_moment ? Severity::warning
                                                       : Severity::info;
    if (progress != SendProgress::unknown)
        severity = progress == SendProgress::none ? Severity::error : Severity::info;
    const std::string why = is_peer_empty
                                ? fmt::format("its peer, {}, has no receive posted{}", inspection.name_of(*peer),
                                              peer->srqn ? fmt::format(" in SRQ {}", *peer->srqn) : "")
                                : "its peer answered that it has no receive posted";
    Report report{.severity = severity,
                  .about = subject_of(qp),
                  .summary = fmt::format("{} {} {}: {}. It has {} outstanding.", qp_name(qp),
                                         is_retrying ? "keeps retrying" : "cannot deliver", request_text(*request), why,
                                         count_of(qp.sq_outstanding.value_or(0), "request")),
                  .advice = "Find out why the receiving process does not post receives: it may be stuck, or not "
                            "polling the completions that make it repost.",
                  .evidence = {link_to(*request, "request: " + request_text(*request)), inspection.link("QP", qp)},
                  .details = {{"peer", sql_value(known(address_text(qp.peer_address)))}}};
    if (peer != nullptr)
        report.evidence.push_back(inspection.link("peer", *peer));
    inspection.report(std::move(report));
}

} // namespace

void check_receiver_not_ready(Inspection& inspection) {
    for (const QpEnd& qp : inspection.index().qps_if_any("sq_outstanding > 0"))
        if (qp.type == "RC" && qp.is_sending() && inspection.failures().of(qp) == nullptr)
            check_sender(inspection, qp);
}

} // namespace rdmascope
