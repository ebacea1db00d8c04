#pragma once
// hns's WQEs. A send takes one 64-byte slot; buffers and inline data that do not fit are in the extended SGE ring.

#include "model/queue_pair.h"
#include "ring/slots.h"

namespace rdmascope::hns {

inline constexpr std::size_t send_size = 64;
inline constexpr std::size_t sge_size = 16;

/// The verbs name, or the number.
std::string request_opcode_name(std::uint64_t wqe_opcode);

/// Without `extended`, or past the end of a short `wqe`, buffers and inline data stay unknown.
WorkRequest send_request(Bytes wqe, bool is_datagram, const std::optional<ring::Slots>& extended = {});

WorkRequest receive_request(Bytes sges);

} // namespace rdmascope::hns
