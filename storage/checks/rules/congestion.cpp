// Packets report congestion. That is how congestion control works, so a few are only a note.

#include "checks/flows.h"

namespace rdmascope {

void check_congestion(Inspection& inspection) {
    const auto packets = static_cast<std::uint64_t>(inspection.store().count(inspection.snapshot(), "packets"));
    each_flow(inspection, "congestion IS NOT NULL", "congestion",
              [&](const Stored<Packet>& first, std::uint64_t count, Report report) {
                  constexpr std::uint64_t many = 100;
                  constexpr std::uint64_t one_in = 20;
                  const bool goes_back = first.congestion == "CNP" || first.congestion == "BECN";
                  report.severity = count >= many && count * one_in >= packets ? Severity::warning : Severity::info;
                  report.summary =
                      fmt::format("{}: {} {} ({}), the first {}.", flow_text(first), count_of(count, "packet"),
                                  goes_back ? "told that QP to slow down" : "met congestion on the way",
                                  first.congestion.value_or(""), packet_place(first));
                  report.advice = "If throughput suffers, look for the switch port that many send to at once.";
                  report.details = {{"cause", sql_value(first.congestion)}, {"count", sql_value(count)}};
                  inspection.report(std::move(report));
              });
}

} // namespace rdmascope
