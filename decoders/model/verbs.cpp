#include "model/verbs.h"

#include <algorithm>
#include <array>
#include <span>

namespace rdmascope::verbs {
namespace {

constexpr std::array statuses{"SUCCESS",          "LOC_LEN_ERR",       "LOC_QP_OP_ERR",     "LOC_EEC_OP_ERR",
                              "LOC_PROT_ERR",     "WR_FLUSH_ERR",      "MW_BIND_ERR",       "BAD_RESP_ERR",
                              "LOC_ACCESS_ERR",   "REM_INV_REQ_ERR",   "REM_ACCESS_ERR",    "REM_OP_ERR",
                              "RETRY_EXC_ERR",    "RNR_RETRY_EXC_ERR", "LOC_RDD_VIOL_ERR",  "REM_INV_RD_REQ_ERR",
                              "REM_ABORT_ERR",    "INV_EECN_ERR",      "INV_EEC_STATE_ERR", "FATAL_ERR",
                              "RESP_TIMEOUT_ERR", "GENERAL_ERR"};

/// `names[0]` is the name of the code `first`; empty names are gaps.
std::string name_in(std::span<const char* const> names, std::uint64_t code, std::uint64_t first = 0) {
    const std::uint64_t index = code - first;
    return index < names.size() && *names[index] != '\0' ? names[index] : std::to_string(code);
}

} // namespace

std::string status_name(std::uint64_t code) {
    return name_in(statuses, code);
}

std::optional<std::uint64_t> status_code(std::string_view name) {
    const auto* found = std::find(statuses.begin(), statuses.end(), name);
    return found == statuses.end() ? std::nullopt : std::optional<std::uint64_t>(found - statuses.begin());
}

std::string hardware_status_name(std::uint64_t code) {
    if (code <= 6 && code != 3)
        return status_name(code);
    if (code >= 0x10 && code <= 0x16)
        return status_name(code - 0x10 + 7);
    return code == 0x22 ? "REM_ABORT_ERR" : "GENERAL_ERR";
}

std::string qp_state_name(std::uint64_t code) {
    return name_in(std::array{"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"}, code);
}

std::string qp_type_name(std::uint64_t code) {
    if (code == 0xff)
        return "DRIVER";
    return name_in(
        std::array{"SMI", "GSI", "RC", "UC", "UD", "RAW_IPV6", "RAW_ETHERTYPE", "", "RAW_PACKET", "XRC_INI", "XRC_TGT"},
        code);
}

std::string request_opcode_name(std::uint64_t code) {
    if (code >= 0x20)
        return name_in(std::array{"REG_MR", "REG_MR_INTEGRITY"}, code, 0x20);
    return name_in(std::array{"RDMA_WRITE", "RDMA_WRITE_WITH_IMM", "SEND", "SEND_WITH_IMM", "RDMA_READ",
                              "ATOMIC_CMP_AND_SWP", "ATOMIC_FETCH_AND_ADD", "LOCAL_INV", "BIND_MW", "SEND_WITH_INV",
                              "TSO", "RDMA_READ_WITH_INV", "MASKED_ATOMIC_CMP_AND_SWP", "MASKED_ATOMIC_FETCH_AND_ADD",
                              "FLUSH", "ATOMIC_WRITE"},
                   code);
}

std::string completion_opcode_name(std::uint64_t code) {
    if (code >= 128)
        return name_in(std::array{"RECV", "RECV_RDMA_WITH_IMM"}, code, 128);
    // The codes after these differ between kernels.
    return name_in(std::array{"SEND", "RDMA_WRITE", "RDMA_READ", "ATOMIC_CMP_AND_SWP", "ATOMIC_FETCH_AND_ADD",
                              "BIND_MW", "LOCAL_INV", "TSO"},
                   code);
}

std::string access_names(std::uint64_t flags) {
    constexpr std::array names{"LOCAL_WRITE", "REMOTE_WRITE", "REMOTE_READ", "REMOTE_ATOMIC",
                               "MW_BIND",     "ZERO_BASED",   "ON_DEMAND"};
    std::string text;
    for (std::size_t bit = 0; bit < names.size(); ++bit)
        if (flags >> bit & 1)
            text.append(text.empty() ? "" : "|").append(names[bit]);
    return text;
}

std::optional<std::uint64_t> mtu_bytes(std::uint64_t code) {
    constexpr std::uint64_t opa_10240 = 7;
    if (code == 0 || code > opa_10240)
        return std::nullopt;
    return code == opa_10240 ? 10240 : 128U << code;
}

std::string port_state_name(std::uint64_t code) {
    return name_in(std::array{"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"}, code);
}

std::string node_type_name(std::uint64_t code) {
    return name_in(std::array{"ca", "switch", "router", "rnic", "usnic", "usnic_udp", "unspecified"}, code, 1);
}

std::optional<std::string> driver_name(std::uint64_t code) {
    constexpr std::array names{"mlx5", "mlx4",  "cxgb3",      "cxgb4", "mthca", "bnxt_re", "ocrdma",
                               "nes",  "irdma", "vmw_pvrdma", "qedr",  "hns",   "usnic",   "rxe",
                               "hfi1", "qib",   "efa",        "siw",   "erdma", "mana"};
    return code - 1 < names.size() ? std::optional<std::string>(names[code - 1]) : std::nullopt;
}

std::string srq_type_name(std::uint64_t code) {
    return name_in(std::array{"BASIC", "XRC", "TM"}, code);
}

std::string poll_context_name(std::uint64_t code) {
    return name_in(std::array{"SOFTIRQ", "WORKQUEUE", "UNBOUND_WORKQUEUE", "DIRECT"}, code);
}

std::string cm_state_name(std::uint64_t code) {
    return name_in(std::array{"IDLE", "ADDR_QUERY", "ADDR_RESOLVED", "ROUTE_QUERY", "ROUTE_RESOLVED", "CONNECT",
                              "DISCONNECT", "ADDR_BOUND", "LISTEN", "DEVICE_REMOVAL", "DESTROYING"},
                   code);
}

std::string port_space_name(std::uint64_t code) {
    switch (code) {
    case 0x002:
        return "IPoIB";
    case 0x106:
        return "TCP";
    case 0x111:
        return "UDP";
    case 0x13f:
        return "IB";
    default:
        return std::to_string(code);
    }
}

bool has_remote_address(std::string_view opcode) {
    return opcode.starts_with("RDMA_") || opcode.find("ATOMIC") != std::string_view::npos;
}

} // namespace rdmascope::verbs
