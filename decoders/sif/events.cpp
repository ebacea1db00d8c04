#include "sif/entries.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace rdmascope::sif {
namespace {

struct Status {
    std::string_view name; ///< After "event_status_".
    std::string_view object_kind;
    const char* severity;
};

/// Worst first: of several, the first one set gives the object and the severity.
constexpr std::array<Status, 20> statuses{{
    {"local_catastrophic_error", "", "error"},
    {"cq_error", "cq", "error"},
    {"local_work_queue_catastrophic_error", "qp", "error"},
    {"local_access_violation_wq_error", "qp", "error"},
    {"invalid_request_local_wq_error", "qp", "error"},
    {"xrc_domain_violation", "qp", "error"},
    {"invalid_xrceth", "qp", "error"},
    {"path_migration_request_error", "qp", "error"},
    // Early chips give a wrong rqd_id, so the QP is the one sure way to the shared queue.
    {"srq_catastrophic_error", "qp", "error"},
    {"port_error", "port", "error"},
    {"srq_limit_reached", "qp", "warning"},
    {"last_wqe_reached", "qp", "info"},
    {"path_migrated", "qp", "info"},
    {"communication_established", "qp", "info"},
    {"port_active", "port", "info"},
    {"client_registration", "port", "info"},
    {"port_changed", "port", "info"},
    {"cmpl_notify", "cq", "info"},
    {"eps_c", "", "info"},
    {"eps_a", "", "info"},
}};

std::string upper_case(std::string_view text) {
    std::string upper(text);
    std::ranges::transform(upper, upper.begin(), [](unsigned char letter) { return std::toupper(letter); });
    return upper;
}

void set_object(Event& row, const Record& eqe, std::string_view kind) {
    if (kind.empty())
        return;
    row.object_kind = kind;
    row.object = kind == "port" ? eqe["port"] + 1 : eqe[kind == "cq" ? "cqd_id" : "qp"];
}

void set_firmware_event(Event& row, const Record& eqe) {
    const char* field = eqe.name_of("port_flags") == "PSIF_EVENT_EXTENSION" ? "extension_type" : "port_flags";
    const std::uint64_t code = eqe[field];
    row.subtype = code;
    if (const Text name = eqe.name_of(field))
        row.name = name;
    if (row.name == "PSIF_EVENT_PORT_ERR" || row.name == "PSIF_EVENT_DEGRADED_MODE")
        row.severity = "error";
    else if (row.name == "PSIF_EVENT_QUEUE_FULL")
        row.severity = "warning";
    // Codes 1 to 8 are changes that a subnet manager makes to a port.
    if ((code >= 1 && code <= 8) || row.name->starts_with("PSIF_EVENT_PORT_"))
        set_object(row, eqe, "port");
}

} // namespace

Event event(const Record& eqe) {
    Event row;
    row.family = "sif";
    row.state = entry_state::logged;
    row.type = read_bits(eqe.bytes, 0, statuses.size(), ByteOrder::big);
    for (const Status& status : statuses) {
        if (eqe["event_status_" + std::string(status.name)] == 0)
            continue;
        if (!row.name) {
            row.severity = status.severity;
            set_object(row, eqe, status.object_kind);
        }
        row.name = (row.name ? *row.name + "|" : "") + upper_case(status.name);
    }
    if (row.name == "EPS_C")
        set_firmware_event(row, eqe);
    else if (eqe["vendor_error"] != 0)
        row.subtype = eqe["vendor_error"];
    row.records.push_back(eqe);
    return row;
}

} // namespace rdmascope::sif
