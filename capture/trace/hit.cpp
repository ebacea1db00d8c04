#include "trace/hit.h"

#include "base/text.h"
#include "family.h"
#include "layout/catalog.h"
#include "model/event.h"
#include "model/queue_pair.h"
#include "trace/packet_header.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace rdmascope {
namespace {

constexpr std::size_t hns_sge_size = 16;

/// "{0x1,0x20}": the words of a little-endian struct.
Buffer struct_of(const Value& words) {
    static const RE2 word(R"([{,]\s*0x([[:xdigit:]]{1,8})\s*)", RE2::Latin1);
    const std::string text = to_text(words);
    re2::StringPiece rest = text;
    Buffer bytes;
    for (std::uint32_t value = 0; RE2::Consume(&rest, word, RE2::Hex(&value));)
        append_uint(bytes, value, 4, ByteOrder::little);
    if (rest != "}")
        throw Error(ProblemKind::truncated, "its list of words is cut short");
    return bytes;
}

Record record_of_words(std::string_view type, std::initializer_list<std::uint64_t> words) {
    Buffer bytes;
    for (const std::uint64_t word : words)
        append_uint(bytes, word, 8, ByteOrder::little);
    return make_record(type, bytes);
}

/// The record's neutral row without the record, which the trace event keeps.
template <class Neutral>
Neutral logged_row(const TraceEvent& event, const Record* record) {
    const auto to_neutral = find_family("hns")->to_neutral;
    const std::unique_ptr<Row> row = record != nullptr && to_neutral != nullptr ? to_neutral(*record) : nullptr;
    const auto* wanted = dynamic_cast<const Neutral*>(row.get());
    Neutral neutral = wanted != nullptr ? *wanted : Neutral();
    neutral.records.clear();
    neutral.origin = event.origin;
    neutral.line = event.line;
    neutral.seq = event.line;
    neutral.state = entry_state::logged;
    return neutral;
}

WorkRequest hns_send(TraceEvent& event, Bytes wqe) {
    const Record head = make_record("hns_roce_v2_rc_send_wqe", slice(wqe, 0, 32));
    auto request = logged_row<WorkRequest>(event, &head);
    request.queue = "send";
    // The trace does not say whether the QP is connected. Only the first 20 bytes of a SEND are the same if not.
    const bool may_be_datagram = head.name_of("opcode") == "SEND" || head.name_of("opcode") == "SEND_WITH_IMM";
    event.records.push_back(may_be_datagram ? make_record(head.layout->name(), wqe.first(20)) : head);
    return request;
}

WorkRequest hns_receive(TraceEvent& event, Bytes wqe) {
    constexpr std::uint64_t end_of_list = 0x80000000;
    auto request = logged_row<WorkRequest>(event, nullptr);
    request.queue = "recv";
    request.opcode = "RECV";
    request.length = 0;
    for (; wqe.size() >= hns_sge_size; wqe = wqe.subspan(hns_sge_size)) {
        const Record sge = make_record("hns_roce_v2_wqe_data_seg", wqe);
        if (sge["len"] == 0 || sge["len"] == end_of_list)
            break;
        *request.length += sge["len"];
        event.records.push_back(sge);
    }
    request.num_sge = event.records.size();
    return request;
}

void add_hns_request(TraceEvent& event, const NamedValues& fields, Sink& sink) {
    const Buffer wqe = struct_of(value_of(fields, "wqe"));
    WorkRequest request = event.name == "hns_sq_wqe" ? hns_send(event, wqe) : hns_receive(event, wqe);
    (event.name == "hns_srq_wqe" ? request.srqn : request.qpn) = number_among(fields, {"qpn"});
    request.slot = request.wqe_index = number_among(fields, {"idx"});
    request.wr_id = number_among(fields, {"id"});
    sink.add(request);
}

void decode_payload(TraceEvent& event, const NamedValues& fields, Sink& sink) {
    if (event.name == "hns_sq_wqe" || event.name == "hns_rq_wqe" || event.name == "hns_srq_wqe") {
        add_hns_request(event, fields, sink);
    } else if (event.name == "hns_ae_info") {
        event.records.push_back(make_record("hns_roce_aeqe", struct_of(value_of(fields, "aeqe"))));
        sink.add(logged_row<Event>(event, &event.records.back()));
    } else if (event.name == "hfi1_uctxtdata") {
        // Despite its printed name this is the credit word itself, except in early drivers.
        if (const Number word = number_among(fields, {"credaddr", "hw_free"}); word && *word >> 16 == 0)
            event.records.push_back(record_of_words("hfi1_credit_return", {*word}));
    } else if (event.name == "hfi1_sdma_descriptor") {
        const Number first = number_among(fields, {"d0", "desc0"});
        if (const Number second = number_among(fields, {"d1", "desc1"}); first && second)
            event.records.push_back(record_of_words("hfi1_sdma_desc", {*first, *second}));
    } else if (event.system == "hfi1_ibhdrs") {
        sink.add(traced_packet(event, fields));
    }
}

} // namespace

void add_trace_hit(TraceEvent event, const NamedValues& fields, Sink& sink) {
    for (const char* name : {"dev", "dev_name", "device"})
        if (const auto* device = std::get_if<std::string>(&value_of(fields, name)))
            event.device = *device;
    if (event.name != "hns_srq_wqe")
        event.qpn = number_among(fields, {"qpn", "qp_num"});
    try {
        decode_payload(event, fields, sink);
    } catch (const Error& error) {
        const std::string place = event.line ? fmt::format(":{}", *event.line) : "";
        sink.problem(error.kind(), event.origin.value_or("") + place,
                     fmt::format("{}: {}", event.name.value_or(""), error.what()));
    }
    event.fields = to_json(fields);
    sink.add(event);
}

} // namespace rdmascope
