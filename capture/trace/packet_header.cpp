#include "trace/packet_header.h"

#include "base/error.h"
#include "base/text.h"
#include "trace/hit.h"
#include "wire/headers.h"

#include <algorithm>

namespace rdmascope {
namespace {

constexpr std::size_t lrh_and_bth_size = 20;
constexpr std::uint64_t bypass_l2 = 2;

/// A binary trace holds the extended headers as bytes. Behind a made-up LRH and BTH, the packet parser reads them.
void read_extended_headers(const std::string& digits, wire::Headers& headers) {
    wire::Headers plain{.route = {.transport = wire::Transport::opa_9b}, .opcode = headers.opcode};
    Buffer bytes = wire::build_headers(plain, 0);
    const std::size_t whole_size = bytes.size();
    bytes.resize(lrh_and_bth_size);
    for (std::size_t at = 0; at < digits.size() && bytes.size() < whole_size; at += 2)
        bytes.push_back(static_cast<std::uint8_t>(parse_hex(digits.substr(at, 2)).value_or(0)));
    if (const auto parsed = wire::parse(bytes, wire::Start::opa_9b))
        headers = parsed->headers;
}

void read_printed_headers(const NamedValues& fields, wire::Headers& headers) {
    headers.remote_addr = number_among(fields, {"vaddr"});
    // Linux 6.1 prints an atomic's key with its bytes reversed, and the text does not say which release it is from.
    if (!number_among(fields, {"sdata"}))
        headers.rkey = number_among(fields, {"rkey"});
    headers.dma_length = number_among(fields, {"dlen"});
    headers.syndrome = number_among(fields, {"syn"});
    headers.msn = number_among(fields, {"msn"});
    headers.qkey = number_among(fields, {"qkey"});
    headers.src_qpn = number_among(fields, {"sqpn"});
    headers.swap_add = number_among(fields, {"sdata"});
    headers.compare = number_among(fields, {"cdata"});
    if (const auto* signed_immediate = std::get_if<std::int64_t>(&value_of(fields, "imm")))
        headers.imm = static_cast<std::uint32_t>(*signed_immediate);
}

} // namespace

Packet traced_packet(const TraceEvent& event, const NamedValues& fields) {
    const auto number = [&](std::initializer_list<std::string_view> names) {
        return static_cast<std::uint32_t>(number_among(fields, names).value_or(0));
    };
    const Number opcode = number_among(fields, {"op", "opcode"});
    const bool is_management = number_among(fields, {"l4"}) == 8; // It has no BTH.
    if (!opcode || (!number_among(fields, {"psn"}) && !is_management))
        throw Error(ProblemKind::truncated, "the packet's header is cut short");
    const bool is_16b = value_of(fields, "l2_type") == Value("16B") || number({"hdr_type"}) == 1 ||
                        (number({"etype"}) == 4 && number({"l2"}) == bypass_l2);

    wire::Parsed parsed;
    wire::Headers& headers = parsed.headers;
    headers.opcode = static_cast<std::uint8_t>(*opcode);
    if (const Value& bytes = value_of(fields, "ehdrs"); !is_null(bytes))
        read_extended_headers(to_text(bytes), headers);
    else
        read_printed_headers(fields, headers);
    headers.route = {.transport = is_16b ? wire::Transport::opa_16b : wire::Transport::opa_9b,
                     .slid = number({"slid"}),
                     .dlid = number({"dlid"}),
                     .sl = static_cast<std::uint8_t>(number({"sl"}))};
    headers.dest_qpn = is_management ? number({"dest_qpn"}) : number({"qpn"});
    headers.psn = number({"psn"}) & wire::psn_mask(headers.route.transport);
    headers.pkey = static_cast<std::uint16_t>(number({"pkey"}));
    headers.solicited = number({"se"}) != 0;
    headers.ack_request = number({"a", "ack"}) != 0;
    headers.fecn = number({"f", "fecn"}) != 0;
    headers.becn = number({"b", "becn"}) != 0;

    parsed.header_size = is_management ? 0 : lrh_and_bth_size;
    Packet packet = wire::to_row(parsed, {});
    // The trace has values, not bytes, and no payload.
    packet.header = packet.payload = std::nullopt;
    packet.payload_length = packet.icrc = packet.icrc_ok = std::nullopt;
    packet.first_header.reset();
    packet.length = is_16b ? std::nullopt : Number(number({"len"}) * 4);
    if (is_16b)
        packet.sl.reset();
    packet.origin = event.origin;
    packet.line = packet.seq = event.line;
    packet.device = event.device;
    packet.time = event.time;
    packet.state = entry_state::captured;
    packet.direction = event.name == "input_ibhdr" ? "in" : "out";
    return packet;
}

} // namespace rdmascope
