// The firmware did not answer a command. Once one hangs, all that follow do, so an adapter gets one finding.

#include "checks/tallies.h"
#include "model/fault.h"

namespace rdmascope {

void check_command_timeout(Inspection& inspection) {
    const auto report_adapter = [&](const Stored<CommandFailure>& first, std::uint64_t count) {
        const bool was_late = first.outcome == "recovered";
        const std::string command = first.command.value_or("a command");
        Report report{
            .severity = was_late ? Severity::warning : Severity::error,
            .about = {.device = inspection.index().device_called(first.device), .qpn = first.qpn},
            .summary = fmt::format(
                "{}: the firmware {} {}{}.{}", adapter_text(first.host, first.device),
                was_late ? "answered" : "did not answer", command,
                was_late ? " only after the driver's timeout" : " in time",
                count > 1 ? fmt::format(" The same happened to {}.", count_of(count - 1, "later command")) : ""),
            .advice = was_late ? "The command queue's interrupt was lost or late: check its line in /proc/interrupts."
                               : "Usually the firmware hangs, the adapter was unplugged or left the PCIe bus, or its "
                                 "interrupts are lost. Look for a health report or PCIe error just before it, then "
                                 "reset the adapter.",
            .evidence = {link_to(first, "command: " + command)},
            .details = {{"cause", sql_value(first.outcome)}}};
        report.place_at(first, first.host, first.time);
        inspection.report(std::move(report));
    };
    each_tally<CommandFailure>(inspection, "outcome IN ('timeout', 'recovered')", "host, device, outcome",
                               report_adapter);
}

} // namespace rdmascope
