// The adapter flagged packets in a receive queue as faulty. A wrong ICRC alone is left to bad-icrc.

#include "checks/flows.h"

namespace rdmascope {

void check_receive_error(Inspection& inspection) {
    const char* errors = "CASE WHEN json_valid(details) THEN details ->> 'errors' END";
    each_flow(inspection, fmt::format("{} NOT IN ('', 'icrc_err')", errors), errors,
              [&](const Stored<Packet>& first, std::uint64_t count, Report report) {
                  const std::string flags = detail_text(first, "errors").value_or("");
                  report.severity = Severity::warning;
                  report.summary = fmt::format("{}: the adapter flagged {} with {}, the first {}.", flow_text(first),
                                               count_of(count, "packet"), flags, packet_place(first));
                  report.advice =
                      "CRC errors come from the link: check its cable and counters. Length and TID errors mean that "
                      "the receiver's buffers were used up or did not fit.";
                  report.details = {{"cause", flags}, {"count", sql_value(count)}};
                  inspection.report(std::move(report));
              });
}

} // namespace rdmascope
