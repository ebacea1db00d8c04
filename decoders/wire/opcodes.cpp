#include "wire/opcodes.h"

#include "base/text.h"

#include <array>

namespace rdmascope::wire {
namespace {

using namespace extension;

struct OperationInfo {
    const char* name = nullptr;
    unsigned extensions = 0;
};

constexpr std::array<OperationInfo, 32> operations{{{"SEND_FIRST"},
                                                    {"SEND_MIDDLE"},
                                                    {"SEND_LAST"},
                                                    {"SEND_LAST_WITH_IMMEDIATE", immediate},
                                                    {"SEND_ONLY"},
                                                    {"SEND_ONLY_WITH_IMMEDIATE", immediate},
                                                    {"RDMA_WRITE_FIRST", reth},
                                                    {"RDMA_WRITE_MIDDLE"},
                                                    {"RDMA_WRITE_LAST"},
                                                    {"RDMA_WRITE_LAST_WITH_IMMEDIATE", immediate},
                                                    {"RDMA_WRITE_ONLY", reth},
                                                    {"RDMA_WRITE_ONLY_WITH_IMMEDIATE", reth | immediate},
                                                    {"RDMA_READ_REQUEST", reth},
                                                    {"RDMA_READ_RESPONSE_FIRST", aeth},
                                                    {"RDMA_READ_RESPONSE_MIDDLE"},
                                                    {"RDMA_READ_RESPONSE_LAST", aeth},
                                                    {"RDMA_READ_RESPONSE_ONLY", aeth},
                                                    {"ACKNOWLEDGE", aeth},
                                                    {"ATOMIC_ACKNOWLEDGE", aeth | atomic_ack},
                                                    {"COMPARE_SWAP", atomic},
                                                    {"FETCH_ADD", atomic},
                                                    {"RESYNC"},
                                                    {"SEND_LAST_WITH_INVALIDATE", ieth},
                                                    {"SEND_ONLY_WITH_INVALIDATE", ieth},
                                                    {},
                                                    {},
                                                    {},
                                                    {},
                                                    {"FLUSH", feth | reth},
                                                    {"ATOMIC_WRITE", reth}}};

constexpr std::array<OperationInfo, 8> tid_operations{{{"WRITE_REQ", kdeth | reth},
                                                       {"WRITE_RESP", kdeth | aeth},
                                                       {"WRITE_DATA", kdeth},
                                                       {"WRITE_DATA_LAST", kdeth},
                                                       {"READ_REQ", kdeth | reth},
                                                       {"READ_RESP", kdeth | aeth},
                                                       {"RESYNC", kdeth},
                                                       {"ACK", kdeth | aeth}}};

bool offers(Service service, Operation operation) {
    switch (service) {
    case Service::rc:
    case Service::xrc:
        return operation != Operation::resync;
    case Service::uc:
        return operation <= Operation::write_only_with_immediate;
    case Service::rd:
        return operation <= Operation::resync;
    case Service::ud:
        return operation == Operation::send_only || operation == Operation::send_only_with_immediate;
    default:
        return false;
    }
}

OperationInfo info_of(std::uint8_t opcode, bool omni_path) {
    const std::size_t index = opcode & 0x1f;
    if (omni_path && service_of(opcode) == Service::tid && index < tid_operations.size())
        return tid_operations[index];
    return offers(service_of(opcode), operation_of(opcode)) ? operations[index] : OperationInfo();
}

} // namespace

std::optional<std::string> opcode_name(std::uint8_t opcode, bool omni_path) {
    constexpr std::uint8_t infiniband_cnp = 0x80, roce_cnp = 0x81;
    if (opcode == infiniband_cnp || opcode == roce_cnp)
        return "CNP";
    constexpr std::array prefixes{"RC_", "UC_", "RD_", "UD_", "", "XRC_", "", "TID_RDMA_"};
    const char* name = info_of(opcode, omni_path).name;
    if (name == nullptr)
        return std::nullopt;
    return std::string(prefixes[opcode >> 5]) + name;
}

unsigned extensions_of(std::uint8_t opcode, bool omni_path) {
    const OperationInfo info = info_of(opcode, omni_path);
    if (info.name == nullptr)
        return 0;
    switch (service_of(opcode)) {
    case Service::ud:
        return info.extensions | deth;
    case Service::rd:
        return info.extensions | rdeth | (is_request(opcode) ? deth : 0);
    case Service::xrc:
        return info.extensions | (is_request(opcode) ? xrceth : 0);
    default:
        return info.extensions;
    }
}

bool is_request(std::uint8_t opcode) {
    const Operation operation = operation_of(opcode);
    return info_of(opcode, false).name != nullptr &&
           (operation < Operation::read_response_first || operation > Operation::atomic_acknowledge);
}

std::optional<std::string> nak_name(std::uint8_t code) {
    constexpr std::array names{"PSN_SEQUENCE", "INVALID_REQUEST", "REMOTE_ACCESS", "REMOTE_OPERATION",
                               "INVALID_RD_REQUEST"};
    const unsigned kind = code & 0x60U;
    const std::size_t reason = code & 0x1fU;
    if (kind == syndrome::receiver_not_ready)
        return "RNR";
    if (kind != syndrome::psn_sequence)
        return std::nullopt;
    return reason < names.size() ? names[reason] : hex(code);
}

} // namespace rdmascope::wire
