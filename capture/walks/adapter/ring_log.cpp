#include "walks/adapter/ring_log.h"

#include <fmt/core.h>

namespace rdmascope {
namespace {

std::string location_of(const RingOwner& owner) {
    const std::string_view queue = owner.queue;
    const std::string number = owner.number ? std::to_string(*owner.number) : "without an id";
    if (queue == "send" || queue == "recv")
        return fmt::format("QP {}, {} ring", number, queue);
    return fmt::format("{} ring {}", queue, number);
}

} // namespace

void RingLog::add(const RingOwner& owner, const std::function<void(Ring&)>& read) {
    Ring ring;
    ring.device = walk_.device;
    ring.queue = owner.queue;
    ring.number = owner.number;
    if (owner.number <= 1U)
        ring.port = owner.port;
    ring.state = "read";
    try {
        read(ring);
    } catch (const Error& error) {
        ring.state = "missing";
        if (owner.is_user && std::string_view(error.what()).find("filtered out") != std::string_view::npos)
            ++filtered_;
        else
            walk_.sink.problem(error, location_of(owner), walk_.device);
    }
    walk_.sink.add(ring);
}

void RingLog::add_events(EventQueue row, std::uint64_t stride, const std::function<QueueMemory()>& locate,
                         const std::function<ring::Contents<Event>(const ring::Slots&)>& decode) {
    row.device = walk_.device;
    add({"eq", row.eqn}, [&](Ring& ring) {
        ring.slots = row.depth;
        ring.slot_size = stride;
        const QueueMemory memory = locate();
        ring.origin = memory.origin(0);
        const Buffer image = memory.read(0, row.depth.value_or(0) * stride);
        ring::Contents<Event> contents = decode({image, stride});
        ring::set_cursors(ring, contents.cursors);
        row.pending = contents.cursors.used;
        for (Event& event : contents.entries) {
            event.device = walk_.device;
            event.eqn = row.eqn;
            event.origin = memory.origin(event.slot.value_or(0) * stride);
            walk_.sink.add(event);
        }
    });
    walk_.sink.add(row);
}

void RingLog::finish() const {
    if (filtered_ > 0)
        walk_.sink.problem(ProblemKind::missing, fmt::format("{} user rings of {}", filtered_, walk_.device),
                           "the dump's filter dropped the memory of processes. To keep their rings next time, save "
                           "dumps with makedumpfile -d 23.",
                           walk_.device);
}

bool is_narrowed(const WalkOptions& options) {
    return options.pid || options.qpn;
}

Text firmware_text(std::uint64_t version) {
    if (version == 0)
        return std::nullopt;
    return fmt::format("{}.{}.{:04}", version >> 32U, version >> 16U & 0xffffU, version & 0xffffU);
}

} // namespace rdmascope
