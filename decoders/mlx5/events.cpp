#include "mlx5/events.h"

#include "layout/catalog.h"
#include "model/event_kind.h"

#include <algorithm>
#include <array>

namespace rdmascope::mlx5 {
namespace {

constexpr const char* queue_number = "data.qp_srq.qp_srq_n";

constexpr std::array<EventKind, 19> kinds{{
    {"COMP", "info", "cq", "data.comp.cqn"},
    {"PATH_MIG", "info", "qp", queue_number},
    {"COMM_EST", "info", "qp", queue_number},
    {"SQ_DRAINED", "info", "qp", queue_number},
    {"CQ_ERROR", "error", "cq", "data.cq_err.cqn"},
    {"WQ_CATAS_ERROR", "error", "qp", queue_number},
    {"PATH_MIG_FAILED", "error", "qp", queue_number},
    {"INTERNAL_ERROR", "error"},
    {"PORT_CHANGE", "info", "port", "data.port.port_num"},
    {"WQ_INVAL_REQ_ERROR", "error", "qp", queue_number},
    {"WQ_ACCESS_ERROR", "error", "qp", queue_number},
    {"SRQ_CATAS_ERROR", "error", "srq", queue_number},
    {"SRQ_LAST_WQE", "info", "qp", queue_number},
    {"SRQ_RQ_LIMIT", "warning", "srq", queue_number},
    {"TEMP_WARN_EVENT", "warning"},
    {"XRQ_ERROR", "error", "srq", "data.xrq_err.type_xrqn"},
    {"DCT_DRAINED", "info", "dct", "data.dct.dctn"},
    {"DCT_KEY_VIOLATION", "warning", "dct", "data.dct.dctn"},
    {"FPGA_ERROR", "error"},
}};

constexpr std::size_t owner_byte = 63;

constexpr ring::OwnerRule owner_rule{false, [](Bytes slot) { return (slice(slot, owner_byte, 1)[0] & 1U) != 0; },
                                     [](Bytes slot) { return all_zero(slice(slot, 0, owner_byte)); }};

Event event_in(Bytes slot) {
    Event row = event(make_record("mlx5_eqe", slot));
    row.state.reset();
    return row;
}

} // namespace

Event event_of_type(std::uint64_t type) {
    return named_event("mlx5", type, *layout_named("mlx5_eqe")->find("type")->names, kinds);
}

Event event(const Record& eqe) {
    Event row = event_of_type(eqe["type"]);
    row.records = {eqe};
    row.subtype = eqe["sub_type"];
    if (const EventKind* kind = kind_of(row, kinds); kind != nullptr && kind->object_field != nullptr)
        row.object = eqe[kind->object_field] % (1U << 24U);
    if (row.name == "CQ_ERROR") {
        row.subtype = eqe["data.cq_err.syndrome"];
        if (const Text cause = eqe.name_of("data.cq_err.syndrome"))
            row.detail("cause", *cause);
    } else if (row.name == "PORT_CHANGE") {
        const Text change = eqe.name_of("port_change");
        if (change)
            row.detail("cause", *change);
        if (change == "DOWN")
            row.severity = "warning";
    } else if (row.object_kind == "qp") {
        // Raw Ethernet queues and DC targets are numbered apart from QPs.
        const Text queue = eqe.name_of("data.qp_srq.type");
        if (queue == "RQ" || queue == "SQ")
            row.object_kind = queue == "RQ" ? "rq" : "sq";
        else if (queue == "DCT")
            row.object_kind = "dct";
    }
    return row;
}

ring::Contents<Event> read_events(const ring::Slots& slots, std::uint64_t consumer) {
    return ring::read_owned(slots, consumer, owner_rule, event_in);
}

void add_event_image(Sink& sink, const ring::Slots& slots) {
    ring::add_owned_image(sink, "eq", slots, owner_rule, event_in);
}

} // namespace rdmascope::mlx5
