#include "live/nldev.h"

#include "base/error.h"

#include <cstring>

#include <libmnl/libmnl.h>
#include <rdma/rdma_netlink.h>

namespace rdmascope::live {
namespace {

/// The kernel fills datagrams up to the size of our reads, and no further than this.
constexpr std::size_t datagram_size = 32768;

int collect_attribute(const nlattr* attribute, void* list) {
    const Bytes payload(static_cast<const std::uint8_t*>(mnl_attr_get_payload(attribute)),
                        mnl_attr_get_payload_len(attribute));
    static_cast<std::vector<Attributes::Attribute>*>(list)->push_back({mnl_attr_get_type(attribute), payload});
    return MNL_CB_OK;
}

class Socket : public Nldev {
public:
    Socket() : socket_(mnl_socket_open2(NETLINK_RDMA, SOCK_CLOEXEC), mnl_socket_close) {
        if (!socket_ || mnl_socket_bind(socket_.get(), 0, MNL_SOCKET_AUTOPID) < 0)
            throw Error(ProblemKind::missing, std::strerror(errno));
    }

    Reply ask(const Request& request) override {
        Reply reply;
        if (!send(request))
            reply.error = errno;
        for (bool complete = reply.error != 0; !complete;) {
            const ssize_t size = mnl_socket_recvfrom(socket_.get(), buffer_.data(), buffer_.size());
            if (size >= 0) {
                const Bytes datagram(buffer_.data(), static_cast<std::size_t>(size));
                complete = take_datagram(datagram, sequence_, reply);
            } else if (errno != EINTR) {
                reply.error = errno;
                complete = true;
            }
        }
        return reply;
    }

private:
    bool send(const Request& request) {
        nlmsghdr* message = mnl_nlmsg_put_header(buffer_.data());
        message->nlmsg_type = RDMA_NL_GET_TYPE(RDMA_NL_NLDEV, request.command);
        // The acknowledgement ends a single reply, whether or not the kernel had anything to say.
        message->nlmsg_flags = NLM_F_REQUEST | (request.is_dump ? NLM_F_DUMP : NLM_F_ACK);
        message->nlmsg_seq = ++sequence_;
        for (const auto& [type, payload] : request.attributes)
            mnl_attr_put(message, type, payload.size(), payload.data());
        return mnl_socket_sendto(socket_.get(), message, message->nlmsg_len) >= 0;
    }

    std::unique_ptr<mnl_socket, int (*)(mnl_socket*)> socket_;
    Buffer buffer_ = Buffer(datagram_size);
    std::uint32_t sequence_ = 0;
};

} // namespace

Attributes::Attributes(Bytes bytes) {
    all_.reserve(16);
    mnl_attr_parse_payload(bytes.data(), bytes.size(), collect_attribute, &all_);
}

std::optional<Bytes> Attributes::bytes(std::uint16_t type) const {
    for (const Attribute& attribute : all_)
        if (attribute.type == type)
            return attribute.payload;
    return std::nullopt;
}

Number Attributes::number(std::uint16_t type) const {
    const std::optional<Bytes> payload = bytes(type);
    if (!payload || payload->empty() || payload->size() > sizeof(std::uint64_t))
        return std::nullopt;
    return read_uint(*payload, 0, payload->size(), host_order);
}

Text Attributes::text(std::uint16_t type) const {
    const std::optional<Bytes> payload = bytes(type);
    return payload ? Text(read_c_string(*payload)) : std::nullopt;
}

std::vector<Attributes> Attributes::table(std::uint16_t type) const {
    std::vector<Attributes> entries;
    const Attributes nested(bytes(type).value_or(Bytes()));
    for (const Attribute& entry : nested.all())
        entries.emplace_back(entry.payload);
    return entries;
}

Request& Request::with(std::uint16_t type, std::uint64_t value, std::size_t size) {
    append_uint(attributes.emplace_back(type, Buffer()).second, value, size, host_order);
    return *this;
}

Request& Request::with(std::uint16_t type, std::string_view text) {
    attributes.emplace_back(type, Buffer(text.begin(), text.end())).second.push_back(0);
    return *this;
}

std::unique_ptr<Nldev> open_nldev() {
    return std::make_unique<Socket>();
}

// Not mnl_cb_run: it stops at an interrupted dump, leaving the rest in the socket, and drops the error of NLMSG_DONE.
bool take_datagram(Bytes datagram, std::uint32_t sequence, Reply& reply) {
    int left = static_cast<int>(datagram.size());
    const auto* message = static_cast<const nlmsghdr*>(static_cast<const void*>(datagram.data()));
    // libmnl takes a length of 2 GiB or more for a negative one, which fits.
    const auto is_whole = [&] { return mnl_nlmsg_ok(message, left) && message->nlmsg_len <= datagram.size(); };
    for (; is_whole(); message = mnl_nlmsg_next(message, &left)) {
        if (message->nlmsg_seq != sequence)
            continue;
        const Bytes payload(static_cast<const std::uint8_t*>(mnl_nlmsg_get_payload(message)),
                            mnl_nlmsg_get_payload_len(message));
        reply.interrupted |= (message->nlmsg_flags & NLM_F_DUMP_INTR) != 0;
        if (message->nlmsg_type == NLMSG_DONE || message->nlmsg_type == NLMSG_ERROR) {
            reply.error = payload.size() < 4 ? 0 : -static_cast<std::int32_t>(read_uint(payload, 0, 4, host_order));
            return true;
        }
        if (message->nlmsg_type >= NLMSG_MIN_TYPE)
            reply.messages.emplace_back(payload.begin(), payload.end());
    }
    return false;
}

} // namespace rdmascope::live
