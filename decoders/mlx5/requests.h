#pragma once
// mlx5's WQEs: a send is a control segment and a row of others in 64-byte blocks, a receive a row of data segments.

#include "model/queue_pair.h"
#include "ring/slots.h"

namespace rdmascope::mlx5 {

inline constexpr std::size_t block_size = 64;
inline constexpr std::size_t segment_size = 16;

/// Decides which segments come between the control segment and the data. A WQE does not say.
enum class Service : std::uint8_t { unknown, connected, xrc, datagram, dynamic, ipoib, ethernet };

/// The verbs name where there is one, otherwise the adapter's, otherwise the number.
std::string request_opcode_name(std::uint64_t wqe_opcode);

/// Of an `unknown` service, only the control segment is read. A WQE that its own sizes contradict gets the detail
/// `damaged`.
WorkRequest send_request(Bytes wqe, Service service);

WorkRequest receive_request(Bytes segments);

/// Where a WQE lies in a send ring.
struct Extent {
    std::uint64_t counter = 0;
    std::uint64_t blocks = 0;
};

/// The whole WQEs of the lap before `producer`, oldest first. A first block is known by naming its counter and QP.
std::vector<Extent> find_sends(const ring::Slots& blocks, std::uint64_t producer, std::uint64_t hw_qpn);

} // namespace rdmascope::mlx5
