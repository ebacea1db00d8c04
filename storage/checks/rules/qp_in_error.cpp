// A QP is in the error state, and the snapshot has no error of its own for it. Closing a connection looks the same.

#include "checks/first_error.h"
#include "checks/statuses.h"

namespace rdmascope {
namespace {

void report_flushes(Inspection& inspection, const QpFailure& failure) {
    const FirstError error = read_first_error(inspection, failure);
    Report report = first_error_report(inspection, error, {});
    const QpEnd* peer = error.peer_qp();
    const QpFailure* at_peer = peer != nullptr ? inspection.failures().of(*peer) : nullptr;
    const std::string owner = owner_text(error);
    report.summary =
        fmt::format("{}{} flushed, because the QP was in the error state. ", owner.empty() ? "" : owner + ": ",
                    count_of(failure.flushes, "request") + (failure.flushes == 1 ? " was" : " were"));
    if (at_peer != nullptr && !at_peer->is_only_flushes()) {
        report.summary += fmt::format("Its peer, {}, failed with {}.", inspection.name_of(*peer),
                                      at_peer->status.value_or("an error"));
        report.advice = "See the peer's finding.";
    } else {
        const Text address = text_of(value_of(report.details, "peer"));
        report.summary += "What put it there is not in this input" + (address ? "; its peer is " + *address : "") + ".";
    }
    // Software that logs a flush did not expect it.
    const bool is_all_there_is = failure.is_logged && !inspection.failures().has_real_error();
    report.severity = is_all_there_is ? Severity::warning : Severity::info;
    inspection.report(std::move(report));
}

} // namespace

void check_qp_in_error(Inspection& inspection) {
    for (const QpFailure& failure : inspection.failures().all())
        if (failure.is_only_flushes())
            report_flushes(inspection, failure);
    for (const QpEnd& qp : inspection.index().qps())
        if (qp.is_in_error() && inspection.failures().of(qp) == nullptr)
            inspection.report(
                {.about = subject_of(qp),
                 .summary = fmt::format("{} is in {}. Cannot tell why: the input has no error completion for it.",
                                        qp_name(qp), qp.state),
                 .advice = status_guide("WR_FLUSH_ERR").advice,
                 .evidence = {inspection.link("QP", qp)}});
}

} // namespace rdmascope
