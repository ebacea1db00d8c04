// A packet's end-to-end checksum is wrong, so its receiver drops it.

#include "checks/flows.h"

namespace rdmascope {

void check_bad_icrc(Inspection& inspection) {
    FlowSizes checked(inspection, "icrc_ok IS NOT NULL");
    each_flow(inspection, "icrc_ok = 0", "", [&](const Stored<Packet>& first, std::uint64_t count, Report report) {
        const std::uint64_t total = checked.of(first);
        // Damage strikes some packets. If it is every one, they were more likely rewritten.
        const bool is_every_one = count == total;
        report.severity = is_every_one ? Severity::warning : Severity::error;
        report.summary = fmt::format("{}: the ICRC is wrong in {} of {}, the first {}.", flow_text(first), count,
                                     count_of(total, "packet"), packet_place(first));
        report.advice = is_every_one ? "Either the capture was edited, or taken before the adapter adds the ICRC; or "
                                       "something on the path, such as NAT, rewrites the headers."
                                     : "Something on the path damages packets: read the error counters of each hop.";
        report.details = {{"cause", is_every_one ? "every-packet" : "some-packets"}, {"count", sql_value(count)}};
        inspection.report(std::move(report));
    });
}

} // namespace rdmascope
