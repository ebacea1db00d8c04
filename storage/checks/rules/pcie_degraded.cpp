// The PCIe link trained to fewer lanes, or a lower speed, than the adapter can do.

#include "checks/rule.h"

namespace rdmascope {

void check_pcie_degraded(Inspection& inspection) {
    // A virtual function reports a link of zero.
    const char* where =
        "(pcie_width > 0 AND pcie_width < pcie_max_width) OR (pcie_speed > 0 AND pcie_speed < pcie_max_speed)";
    inspection.each<Device>(where, [&](const Stored<Device>& device) {
        const auto link_text = [](Real speed, Number width) {
            return joined({speed ? fmt::format("{:g} GT/s", *speed) : "", width ? fmt::format("x{}", *width) : ""},
                          " ");
        };
        const std::string name = device.device.value_or("the adapter");
        inspection.report({.severity = Severity::warning,
                           .about = {device.device},
                           .summary = fmt::format("The PCIe link of {} runs at {}, though the adapter can do {}.", name,
                                                  link_text(device.pcie_speed, device.pcie_width),
                                                  link_text(device.pcie_max_speed, device.pcie_max_width)),
                           .advice = "Compare with the slot's own limit (`lspci -vv`). If the slot can do more, reseat "
                                     "the adapter; if not, and the link limits the port, move it.",
                           .evidence = {link_to(device, "device: " + name)}});
    });
}

} // namespace rdmascope
