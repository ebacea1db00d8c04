#pragma once
// A settled work queue as rows.

#include "walks/adapter/settlement.h"

namespace rdmascope {

class WorkRing {
public:
    /// Reads the ring and sets the cursors of `ring`, which has its size. The queue must have its Ledger.
    WorkRing(const Walk& walk, const QueuePair& qp, const WorkQueue& queue, Number uncovered, QueueMemory memory,
             Ring& ring);

    ring::Slots slots() const { return {image_, stride_}; }
    std::uint64_t producer() const { return producer_; }
    /// Nothing if it cannot be known.
    std::optional<bool> is_outstanding(std::uint64_t counter) const;

    /// Hands over the request that starts at this counter.
    void add(WorkRequest request, std::uint64_t counter);
    /// Where each request takes one slot.
    void add_each(const std::function<WorkRequest(Bytes slot, std::uint64_t counter)>& decode);

    /// Of the requests handed over.
    Number outstanding() const { return uncovered_ ? Number(outstanding_) : std::nullopt; }

private:
    const Walk& walk_;
    const QueuePair& qp_;
    const WorkQueue& queue_;
    Number uncovered_;
    QueueMemory memory_;
    std::size_t stride_;
    Buffer image_;
    std::uint64_t producer_;
    std::uint64_t seq_ = 0;
    std::uint64_t outstanding_ = 0;
};

/// An SRQ's slots have no fixed order.
struct SharedSlots {
    std::vector<std::uint64_t> posted; ///< Outstanding or unpolled, oldest first.
    bool is_known = false;             ///< If not, nothing can be said of the other slots.
};

/// Hands over the written slots, the posted ones last. Sets `outstanding`, and the `used` of the ring, which has its
/// size.
void add_shared_requests(const Walk& walk, SharedReceiveQueue& row, const SharedQueue& queue, const SharedSlots& slots,
                         const QueueMemory& memory, Ring& ring, const std::function<WorkRequest(Bytes)>& decode);

} // namespace rdmascope
