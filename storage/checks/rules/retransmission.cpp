// A requester sent packets again.

#include "checks/flows.h"

namespace rdmascope {

void check_retransmission(Inspection& inspection) {
    FlowSizes requests(inspection, "retransmission IS NOT NULL");
    each_flow(
        inspection, "retransmission = 1", "", [&](const Stored<Packet>& first, std::uint64_t count, Report report) {
            constexpr std::uint64_t one_in = 100;
            const std::uint64_t total = requests.of(first);
            report.severity = count * one_in >= total ? Severity::warning : Severity::info;
            report.summary =
                fmt::format("{}: {} of {} {} sent again, the first {}.", flow_text(first), count,
                            count_of(total, "request packet"), count == 1 ? "was" : "were", packet_place(first));
            report.advice = "A NAK just before it gives the reason. With none, the sender timed out: the packet or its "
                            "acknowledgement was lost, or the peer is gone.";
            report.details = {{"count", sql_value(count)}};
            inspection.report(std::move(report));
        });
}

} // namespace rdmascope
