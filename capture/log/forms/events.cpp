// Asynchronous events as verbs users print them, and Chelsio's.

#include "log/reading.h"
#include "log/status_words.h"
#include "model/event.h"

#include <array>

namespace rdmascope::logs {
namespace {

struct VerbsEvent {
    const char* name;
    const char* object_kind;
    const char* severity;
    const char* kernel_words;
    const char* library_words;
};

/// In the order of ib_event_type.
constexpr std::array<VerbsEvent, 19> verbs_events{{
    {"CQ_ERR", "cq", "error", "CQ error", "CQ error"},
    {"QP_FATAL", "qp", "error", "QP fatal error", "local work queue catastrophic error"},
    {"QP_REQ_ERR", "qp", "error", "QP request error", "invalid request local work queue error"},
    {"QP_ACCESS_ERR", "qp", "error", "QP access error", "local access violation work queue error"},
    {"COMM_EST", "qp", "info", "communication established", "communication established"},
    {"SQ_DRAINED", "qp", "info", "send queue drained", "send queue drained"},
    {"PATH_MIG", "qp", "info", "path migration successful", "path migrated"},
    {"PATH_MIG_ERR", "qp", "warning", "path migration error", "path migration request error"},
    {"DEVICE_FATAL", "device", "error", "device fatal error", "local catastrophic error"},
    {"PORT_ACTIVE", "port", "info", "port active", "port active"},
    {"PORT_ERR", "port", "warning", "port error", "port error"},
    {"LID_CHANGE", "port", "info", "LID change", "LID change"},
    {"PKEY_CHANGE", "port", "info", "P_key change", "P_Key change"},
    {"SM_CHANGE", "port", "info", "SM change", "SM change"},
    {"SRQ_ERR", "srq", "error", "SRQ error", "SRQ catastrophic error"},
    {"SRQ_LIMIT_REACHED", "srq", "info", "SRQ limit reached", "SRQ limit reached"},
    {"QP_LAST_WQE_REACHED", "qp", "info", "last WQE reached", "last WQE reached"},
    {"CLIENT_REREGISTER", "port", "info", "client reregister", "client reregistration"},
    {"GID_CHANGE", "port", "info", "GID changed", "GID table change"},
}};

void read_verbs_event(const Match& match, Reading& reading) {
    const std::string words = squeezed(match.text("_words").value_or(""));
    for (std::size_t type = 0; type < verbs_events.size(); ++type) {
        const VerbsEvent& event = verbs_events[type];
        if (words != squeezed(event.kernel_words) && words != squeezed(event.library_words))
            continue;
        Match named = match;
        named.values.insert(named.values.end(),
                            {{"type", static_cast<std::int64_t>(type)},
                             {"name", event.name},
                             {"object_kind", event.object_kind},
                             {"severity", event.severity},
                             {"object", value_of(match.values, std::string("_") + event.object_kind)}});
        as_event(named, reading);
    }
}

void read_chelsio_error(const Match& match, Reading& reading) {
    constexpr std::array names{"SUCCESS",
                               "STAG",
                               "PDID",
                               "QPID",
                               "ACCESS",
                               "WRAP",
                               "BOUND",
                               "INVALIDATE_SHARED_MR",
                               "INVALIDATE_MR_WITH_MW_BOUND",
                               "ECC",
                               "ECC_PSTAG",
                               "PBL_ADDR_BOUND",
                               "SWFLUSH",
                               "",
                               "",
                               "",
                               "CRC",
                               "MARKER",
                               "PDU_LEN_ERR",
                               "OUT_OF_RQE",
                               "DDP_VERSION",
                               "RDMA_VERSION",
                               "OPCODE",
                               "DDP_QUEUE_NUM",
                               "MSN",
                               "TBIT",
                               "MO",
                               "MSN_GAP",
                               "MSN_RANGE",
                               "IRD_OVERFLOW",
                               "RQE_ADDR_BOUND",
                               "INTERNAL_ERR"};
    Match named = match;
    if (const std::uint64_t status = match.number("type").value_or(0); status < names.size() && *names[status] != '\0')
        named.values.emplace_back("name", std::string("T4_ERR_") + names[status]);
    as_event(named, reading);
}

} // namespace

void as_event(const Match& match, Reading& reading) {
    Event row;
    row.state = entry_state::logged;
    reading.fill(row, match);
    reading.add(row);
}

Forms event_forms() {
    std::string phrases;
    for (const VerbsEvent& event : verbs_events)
        phrases.append(phrases.empty() ? "" : "|").append(event.kernel_words).append("|").append(event.library_words);
    return {
        {"QP event|async event|async error|async fatal",
         Pattern(R"(\b(QP|async)( fatal| error)? event\b.*? \b{_words:)" + phrases + "}"),
         read_verbs_event,
         "family=verbs",
         {"on device {device:w} port {_port:d}", R"(\b{device:mlx\d_\w+}(:{_port:d})?)", "QPN {_qp:x}", "CQN {_cq:x}",
          "on port {_port:d}"}},
        {"AE qpid", R"(AE qpid {object:n} opcode {opcode:d} status {type:x} type {is_send:d})", read_chelsio_error,
         "family=cxgb4,object_kind=qp,severity=error"},
    };
}

} // namespace rdmascope::logs
