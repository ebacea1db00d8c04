// A port is down under connected QPs. A port that nothing uses is nobody's problem.

#include "checks/rule.h"

namespace rdmascope {

void check_port_down(Inspection& inspection) {
    inspection.each<Port>("state IN ('DOWN', 'INIT', 'ARMED')", [&](const Stored<Port>& port) {
        std::uint64_t connected = 0;
        std::uint64_t sending = 0;
        for (const QpEnd& qp : inspection.index().qps()) {
            if (qp.device == port.device && qp.port == port.port && qp.is_connected_type() && qp.is_receiving()) {
                ++connected;
                sending += qp.is_sending();
            }
        }
        if (connected == 0)
            return;
        const std::string name = object_name(port.device, "port", port.port);
        inspection.report(
            {.severity = sending > 0 ? Severity::warning : Severity::info,
             .about = {port.device, port.port},
             .summary = fmt::format("{} is {}, with {} on it, {} of them sending.", name, port.state.value_or(""),
                                    count_of(connected, "connected QP"), sending),
             .advice = port.state == "DOWN"
                           ? "Check its cable, switch port and network interface."
                           : "The link is up, but no subnet manager has set it up: check with `sminfo`.",
             .evidence = {link_to(port, "port: " + name)}});
    });
}

} // namespace rdmascope
