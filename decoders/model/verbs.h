#pragma once
// The neutral model names things as verbs does. These turn the kernel's codes into those names.
// A code that has no name comes back as its number, so that nothing is lost or guessed.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rdmascope::verbs {

/// ib_wc_status: "SUCCESS", "RETRY_EXC_ERR", ...
std::string status_name(std::uint64_t code);
std::optional<std::uint64_t> status_code(std::string_view name);
/// The status for a hardware code that mlx5, mlx4, mthca and hns share.
std::string hardware_status_name(std::uint64_t code);
/// ib_qp_state: "RTS", ...
std::string qp_state_name(std::uint64_t code);
/// ib_qp_type: "RC", ...
std::string qp_type_name(std::uint64_t code);
/// ib_wr_opcode: "RDMA_WRITE", "SEND_WITH_IMM", "ATOMIC_FETCH_AND_ADD", ...
std::string request_opcode_name(std::uint64_t code);
/// ib_wc_opcode, spelt like the request that it completes; "RECV" and "RECV_RDMA_WITH_IMM" for receives.
std::string completion_opcode_name(std::uint64_t code);
/// ib_access_flags: "LOCAL_WRITE|REMOTE_READ".
std::string access_names(std::uint64_t flags);
/// ib_mtu: 1 is 256 bytes.
std::optional<std::uint64_t> mtu_bytes(std::uint64_t code);
/// ib_port_state: "ACTIVE", ...
std::string port_state_name(std::uint64_t code);
/// rdma_node_type: "ca", ...
std::string node_type_name(std::uint64_t code);
/// rdma_driver_id: "mlx5", "rxe", ...
std::optional<std::string> driver_name(std::uint64_t code);
/// ib_srq_type: "BASIC", ...
std::string srq_type_name(std::uint64_t code);
/// ib_poll_context: "SOFTIRQ", ...
std::string poll_context_name(std::uint64_t code);
/// rdma_cm_state: "LISTEN", ...
std::string cm_state_name(std::uint64_t code);
/// rdma_ucm_port_space: "TCP", ...
std::string port_space_name(std::uint64_t code);

/// Whether a request of this opcode names memory at the peer.
bool has_remote_address(std::string_view opcode);

} // namespace rdmascope::verbs
