#pragma once
// Every ring gets its Ring row, whether or not it can be read.

#include "model/event.h"
#include "ring/owned.h"
#include "walks/adapter/queue_memory.h"
#include "walks/walk.h"

namespace rdmascope {

/// Whose ring it is.
struct RingOwner {
    const char* queue;
    Number number;
    Number port = {};
    bool is_user = false;
};

class RingLog {
public:
    explicit RingLog(const Walk& walk) : walk_(walk) {}

    /// Runs `read`, which fills in the Ring and hands over the entries. If it throws, the ring is `missing`.
    void add(const RingOwner& owner, const std::function<void(Ring&)>& read);

    /// Adds an event queue with its ring and entries. `row` needs `eqn` and `depth`.
    void add_events(EventQueue row, std::uint64_t stride, const std::function<QueueMemory()>& locate,
                    const std::function<ring::Contents<Event>(const ring::Slots&)>& decode);

    /// Says once that the dump's filter dropped processes' rings, if it did.
    void finish() const;

private:
    const Walk& walk_;
    std::uint64_t filtered_ = 0;
};

/// What belongs to the device as a whole is left out of a walk for one process or QP.
bool is_narrowed(const WalkOptions& options);

/// Three numbers of 32, 16 and 16 bits, as mlx5 and hns print them. Zero is no version.
Text firmware_text(std::uint64_t version);

} // namespace rdmascope
