// An error counter is higher than in the snapshot before. Its value alone says nothing: it may be months old.

#include "checks/rule.h"

namespace rdmascope {
namespace {

/// What a kind of counter calls for. A busy, healthy fabric loses and slows some packets, so those are only notes.
struct Trouble {
    Severity severity;
    const char* advice;
};

constexpr Trouble cable{Severity::warning,
                        "Reseat or replace the port's cable and transceiver, and read the switch port's counters."};
constexpr Trouble failure{Severity::warning, "Find the failed QP: see the other findings, and the application's log."};
constexpr Trouble setup{Severity::warning, "Check the partition keys and routes of this port and its peers."};
constexpr Trouble loss{Severity::info,
                       "If it rises fast, look for drops on the path; on RoCE, check PFC and ECN on every hop."};
constexpr Trouble slow_receiver{Severity::info, "If it rises fast, have the receiver post more receives, or sooner."};
constexpr Trouble congestion{Severity::info, "If throughput suffers, look for the port that many send to at once."};

struct Meaning {
    const char* name;
    const Trouble& trouble;
    const char* text;
};

constexpr Meaning meanings[]{
    // InfiniBand's port counters
    {"symbol_error", cable, "bits were damaged on the link"},
    {"link_error_recovery", cable, "the link had to train again"},
    {"link_downed", cable, "the link went down"},
    {"port_rcv_errors", cable, "damaged packets arrived"},
    {"port_rcv_remote_physical_errors", cable, "packets arrived that an earlier hop had marked as damaged"},
    {"local_link_integrity_errors", cable, "physical errors passed the link's threshold"},
    {"excessive_buffer_overrun_errors", cable, "the link's flow control failed, and its buffer overran"},
    {"port_rcv_switch_relay_errors", setup, "packets could not be forwarded"},
    {"port_xmit_constraint_errors", setup, "packets were not sent because of their partition key"},
    {"port_rcv_constraint_errors", setup, "packets were dropped because of their partition key"},
    {"port_xmit_discards", loss, "outgoing packets were dropped, because the port was down or congested"},
    {"VL15_dropped", loss, "subnet management packets were dropped"},
    // mlx5
    {"rx_icrc_encapsulated", cable, "RoCE packets arrived with a wrong ICRC"},
    {"req_cqe_error", failure, "requests completed with an error"},
    {"resp_cqe_error", failure, "receives completed with an error"},
    {"req_remote_access_errors", failure, "peers refused access to their memory"},
    {"resp_remote_access_errors", failure, "peers' accesses to memory here were refused"},
    {"req_remote_invalid_request", failure, "peers rejected requests as invalid"},
    {"resp_local_length_error", failure, "messages did not fit their receive buffers"},
    {"req_transport_retries_exceeded", failure, "requests ran out of retries"},
    {"req_rnr_retries_exceeded", failure, "requests ran out of retries while the peer had no receive posted"},
    {"local_ack_timeout_err", loss, "acknowledgements did not come in time"},
    {"packet_seq_err", loss, "peers reported missing packets"},
    {"implied_nak_seq_err", loss, "answers to reads or atomics were lost"},
    {"out_of_sequence", loss, "packets arrived out of sequence"},
    {"duplicate_request", loss, "requests arrived twice"},
    {"roce_adp_retrans", loss, "packets were sent again by adaptive retransmission"},
    {"out_of_buffer", slow_receiver, "packets were dropped because no receive was posted"},
    {"rnr_nak_retry_err", slow_receiver, "peers answered that they had no receive posted"},
    {"np_cnp_sent", congestion, "this port told senders to slow down"},
    {"np_ecn_marked_roce_packets", congestion, "packets arrived marked as having met congestion"},
    {"rp_cnp_handled", congestion, "this port slowed down on a congestion notification"},
    {"rp_cnp_ignored", congestion, "congestion notifications were ignored, as when congestion control is off"},
    // Soft-RoCE
    {"retry_exceeded_err", failure, "requests ran out of retries"},
    {"retry_rnr_exceeded_err", failure, "requests ran out of retries while the peer had no receive posted"},
    {"send_err", loss, "packets could not be handed to the network interface"},
    {"completer_retry_err", loss, "requests were sent again"},
    {"rcvd_seq_err", loss, "peers reported missing packets"},
    {"out_of_seq_request", loss, "packets arrived out of sequence"},
    {"rcvd_rnr_err", slow_receiver, "peers answered that they had no receive posted"},
    {"send_rnr_err", slow_receiver, "messages were refused because no receive was posted"},
};

const Meaning* meaning_of(const Text& name) {
    for (const Meaning& meaning : meanings)
        if (name == meaning.name)
            return &meaning;
    return nullptr;
}

} // namespace

void check_counter_rising(Inspection& inspection) {
    if (inspection.history().empty())
        return;
    const SnapshotId earlier = inspection.history().front();
    std::map<std::tuple<Text, Number, Text>, std::pair<Number, RowId>> old;
    inspection.store().each<Counter>(earlier, [&](const Stored<Counter>& counter) {
        if (meaning_of(counter.name) != nullptr)
            old[{counter.device, counter.port, counter.name}] = {counter.value, counter.id};
    });
    inspection.each<Counter>("value > 0", [&](const Stored<Counter>& counter) {
        const auto found = old.find({counter.device, counter.port, counter.name});
        if (found == old.end() || !found->second.first || counter.value <= found->second.first)
            return;
        const std::uint64_t before = found->second.first.value_or(0);
        const std::uint64_t now = counter.value.value_or(0);
        const Meaning& meaning = *meaning_of(counter.name);
        inspection.report(
            {.severity = meaning.trouble.severity,
             .about = {counter.device, counter.port},
             .summary = fmt::format("{}: {} rose by {} {}: {}.", object_name(counter.device, "port", counter.port),
                                    meaning.name, now - before, inspection.since(earlier), meaning.text),
             .advice = meaning.trouble.advice,
             .evidence = {link_to(counter, fmt::format("counter: {} is {}", meaning.name, now)),
                          {earlier, found->second.second, fmt::format("before: {} was {}", meaning.name, before)}},
             .details = {{"cause", meaning.name}, {"rise", sql_value(now - before)}}});
    });
}

} // namespace rdmascope
