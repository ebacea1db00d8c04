#pragma once
// The packets that one send request stands for.

#include "model/queue_pair.h"
#include "wire/headers.h"

namespace rdmascope::wire {

/// None for a QP type whose packets have no public format, or no BTH.
std::optional<Service> service_of_qp_type(std::string_view type);

/// Whether the adapter carries out a request by itself, sending nothing.
bool is_local_opcode(std::string_view opcode);

class Message {
public:
    /// Throws an `unsupported` Error that says why a request has no packets that can be built.
    Message(const WorkRequest& request, Service service, std::uint64_t mtu);

    std::uint64_t packet_count() const { return packet_count_; }
    /// A read is one packet, but takes a PSN for each packet of its response.
    std::uint64_t psn_count() const { return psn_count_; }

    std::uint64_t payload_offset(std::uint64_t packet) const { return packet * mtu_; }
    std::size_t payload_size(std::uint64_t packet) const;

    /// `shared` has what the QP settles, and the PSN of the first packet.
    Headers headers(std::uint64_t packet, Headers shared) const;

    /// What its packets carry and the request does not say: "R_Key", ...
    std::vector<std::string> unknown_operands() const;

    /// The operations of a verb, by a packet's place in its message.
    struct Forms {
        Operation only, first = only, middle = only, last = only;
    };

private:
    const WorkRequest& request_;
    Service service_;
    std::uint64_t mtu_;
    Forms forms_{};
    std::uint64_t payload_length_ = 0, packet_count_ = 1, psn_count_ = 1;
};

} // namespace rdmascope::wire
