// A shared receive queue has run dry, which stops every QP that draws on it.

#include "checks/progress.h"

namespace rdmascope {
namespace {

const QpEnd* waiting_sender(Inspection& inspection, const QpEnd& receiver) {
    const auto peer = inspection.joins().peer_of(receiver);
    if (!peer || peer->qp == nullptr || !peer->qp->is_sending())
        return nullptr;
    const bool waits =
        send_awaiting_receive(inspection.joins().index(peer->snapshot), *peer->qp, &receiver).has_value();
    return waits ? peer->qp : nullptr;
}

void check_srq(Inspection& inspection, const Stored<SharedReceiveQueue>& srq) {
    auto users = inspection.index().qps_on_srq(srq.device, srq.srqn);
    std::erase_if(users, [](const QpEnd* qp) { return !qp->is_receiving(); });
    if (users.empty())
        return;
    const QpEnd* sender = nullptr;
    for (auto user = users.begin(); sender == nullptr && user != users.end(); ++user)
        sender = waiting_sender(inspection, **user);
    const std::string name = object_name(srq.device, "SRQ", srq.srqn);
    Report report{
        .severity = sender != nullptr ? Severity::warning : Severity::info,
        .about = {srq.device},
        .summary =
            fmt::format("{} is empty, so its {} cannot take a message{}.", name, count_of(users.size(), "QP"),
                        sender != nullptr ? ", and " + inspection.name_of(*sender) + " is waiting to send one" : ""),
        .advice = "Repost receives as they complete, post more of them, or set srq_limit and refill on its event.",
        .evidence = {link_to(srq, "SRQ: " + name), inspection.link("QP", *users.front())},
        .details = {{"srqn", sql_value(srq.srqn)}}};
    if (sender != nullptr)
        report.evidence.push_back(inspection.link("sender", *sender));
    inspection.report(std::move(report));
}

} // namespace

void check_srq_empty(Inspection& inspection) {
    inspection.each<SharedReceiveQueue>("outstanding = 0", [&](const auto& srq) { check_srq(inspection, srq); });
}

} // namespace rdmascope
