#include "wire/message.h"

#include "base/error.h"

#include <algorithm>
#include <map>

namespace rdmascope::wire {
namespace {

using enum Operation;

constexpr std::uint64_t longest_message = 1ULL << 31;

const std::map<std::string_view, Message::Forms> forms_of_verbs{
    {"SEND", {send_only, send_first, send_middle, send_last}},
    {"SEND_WITH_IMM", {send_only_with_immediate, send_first, send_middle, send_last_with_immediate}},
    {"SEND_WITH_INV", {send_only_with_invalidate, send_first, send_middle, send_last_with_invalidate}},
    {"RDMA_WRITE", {write_only, write_first, write_middle, write_last}},
    {"RDMA_WRITE_WITH_IMM", {write_only_with_immediate, write_first, write_middle, write_last_with_immediate}},
    {"RDMA_READ", {read_request}},
    {"RDMA_READ_WITH_INV", {read_request}},
    {"ATOMIC_CMP_AND_SWP", {compare_swap}},
    {"ATOMIC_FETCH_AND_ADD", {fetch_add}},
    {"ATOMIC_WRITE", {atomic_write}},
};

Error unsupported(const std::string& reason) {
    return {ProblemKind::unsupported, reason};
}

} // namespace

std::optional<Service> service_of_qp_type(std::string_view type) {
    if (type == "RC")
        return Service::rc;
    if (type == "UC")
        return Service::uc;
    if (type == "UD" || type == "GSI" || type == "SMI")
        return Service::ud;
    return type.starts_with("XRC") ? std::optional(Service::xrc) : std::nullopt;
}

bool is_local_opcode(std::string_view opcode) {
    constexpr std::array<std::string_view, 7> local{"LOCAL_INV", "BIND_MW", "REG_MR", "REG_MR_INTEGRITY",
                                                    "UMR",       "NOP",     "SET_PSV"};
    return std::find(local.begin(), local.end(), opcode) != local.end();
}

Message::Message(const WorkRequest& request, Service service, std::uint64_t mtu)
    : request_(request), service_(service), mtu_(mtu) {
    const auto verb = forms_of_verbs.find(request.opcode.value_or(""));
    if (verb == forms_of_verbs.end() || !opcode_name(opcode_of(service, verb->second.only)))
        throw unsupported("no packet format is known for the opcode " + request.opcode.value_or("(unknown)") +
                          " on such a QP");
    forms_ = verb->second;
    if (forms_.only == compare_swap || forms_.only == fetch_add)
        return;
    if (!request.length)
        throw unsupported("the length is not known");
    if (*request.length > (service == Service::ud || forms_.only == atomic_write ? mtu : longest_message))
        throw unsupported("the length is more than a message can have");
    psn_count_ = std::max<std::uint64_t>(1, (*request.length + mtu - 1) / mtu);
    if (forms_.only != read_request) {
        payload_length_ = *request.length;
        packet_count_ = psn_count_;
    }
}

std::size_t Message::payload_size(std::uint64_t packet) const {
    return std::min(mtu_, payload_length_ - payload_offset(packet));
}

Headers Message::headers(std::uint64_t packet, Headers shared) const {
    const bool is_last = packet + 1 == packet_count_;
    const Operation at_start = is_last ? forms_.only : forms_.first;
    const Operation further_on = is_last ? forms_.last : forms_.middle;
    const bool takes_a_receive = forms_.first == send_first || forms_.only == write_only_with_immediate;
    shared.opcode = opcode_of(service_, packet == 0 ? at_start : further_on);
    shared.psn += packet;
    shared.solicited = is_last && takes_a_receive && request_.solicited == 1U;
    shared.ack_request = is_last && (service_ == Service::rc || service_ == Service::xrc);
    shared.remote_addr = request_.remote_addr;
    shared.rkey = request_.rkey;
    shared.dma_length = request_.length;
    shared.swap_add = request_.swap_add;
    shared.compare = request_.compare;
    shared.imm = request_.imm;
    return shared;
}

std::vector<std::string> Message::unknown_operands() const {
    const unsigned present = extensions_of(opcode_of(service_, forms_.only));
    std::vector<std::string> unknown;
    const auto need = [&](unsigned extensions, const Number& value, const char* name) {
        if ((present & extensions) != 0 && !value)
            unknown.emplace_back(name);
    };
    need(extension::reth | extension::atomic, request_.remote_addr, "remote address");
    need(extension::reth | extension::atomic | extension::ieth, request_.rkey, "R_Key");
    need(extension::atomic, request_.swap_add, "atomic operands");
    need(extension::immediate, request_.imm, "immediate data");
    need(extension::xrceth, std::nullopt, "XRC SRQ");
    return unknown;
}

} // namespace rdmascope::wire
