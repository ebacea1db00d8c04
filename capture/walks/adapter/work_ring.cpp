#include "walks/adapter/work_ring.h"

namespace rdmascope {

WorkRing::WorkRing(const Walk& walk, const QueuePair& qp, const WorkQueue& queue, Number uncovered, QueueMemory memory,
                   Ring& ring)
    : walk_(walk), qp_(qp), queue_(queue), uncovered_(uncovered), memory_(std::move(memory)),
      stride_(ring.slot_size.value()), image_(memory_.read(0, ring.slots.value() * stride_)),
      producer_(queue.ledger.value().posted()) {
    if (producer_ == 0 && all_zero(image_))
        uncovered_ = 0;
    if (queue.is_inferred && uncovered_ > 0U)
        ring.state = "inferred";
    ring.origin = memory_.origin(0);
    ring.producer = producer_ % slots().count();
    if (uncovered_)
        ring::set_cursors(ring, ring::Cursors::behind(producer_, *uncovered_, slots().count()));
}

std::optional<bool> WorkRing::is_outstanding(std::uint64_t counter) const {
    return uncovered_ ? std::optional(producer_ - counter <= *uncovered_) : std::nullopt;
}

void WorkRing::add(WorkRequest request, std::uint64_t counter) {
    const std::uint64_t slot = counter % slots().count();
    request.device = walk_.device;
    request.port = qp_.port;
    request.qpn = qp_.qpn;
    request.seq = seq_++;
    request.slot = slot;
    request.wqe_index = counter % ring::index_modulus;
    request.wr_id = queue_.wr_id(slot);
    request.origin = memory_.origin(slot * stride_);
    if (const auto waits = is_outstanding(counter)) {
        request.state = *waits ? entry_state::outstanding : entry_state::done;
        outstanding_ += *waits ? 1 : 0;
    }
    walk_.sink.add(request);
}

void WorkRing::add_each(const std::function<WorkRequest(Bytes, std::uint64_t)>& decode) {
    const ring::Slots all = slots();
    for (std::uint64_t counter = producer_ - all.count(); counter != producer_; ++counter)
        if (is_outstanding(counter) == true || !all_zero(all[counter]))
            add(decode(all[counter], counter), counter);
}

void add_shared_requests(const Walk& walk, SharedReceiveQueue& row, const SharedQueue& queue, const SharedSlots& slots,
                         const QueueMemory& memory, Ring& ring, const std::function<WorkRequest(Bytes)>& decode) {
    const Buffer image = memory.read(0, ring.slots.value() * ring.slot_size.value());
    const ring::Slots all(image, *ring.slot_size);
    ring.origin = memory.origin(0);
    std::uint64_t seq = 0;
    std::uint64_t outstanding = 0;
    const auto add = [&](std::uint64_t slot, bool is_posted) {
        WorkRequest request = decode(all[slot]);
        if (!is_posted && request.num_sge == 0U)
            return;
        const bool has_completed = queue.unpolled.contains(slot);
        if (has_completed || slots.is_known)
            request.state = is_posted && !has_completed ? entry_state::outstanding : entry_state::done;
        outstanding += request.state == entry_state::outstanding ? 1 : 0;
        request.device = walk.device;
        request.srqn = row.srqn;
        request.seq = seq++;
        request.slot = request.wqe_index = slot;
        request.origin = memory.origin(slot * all.stride());
        if (queue.wr_ids)
            request.wr_id = queue.wr_ids->at(slot).value();
        walk.sink.add(request);
    };
    const std::set<std::uint64_t> posted(slots.posted.begin(), slots.posted.end());
    for (std::uint64_t slot = 0; slot < all.count(); ++slot)
        if (!posted.contains(slot))
            add(slot, false);
    for (const std::uint64_t slot : slots.posted)
        add(slot, true);
    if (slots.is_known)
        row.outstanding = ring.used = outstanding;
}

} // namespace rdmascope
