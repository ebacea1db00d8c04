#include "walks/adapter/settlement.h"

#include <algorithm>

namespace rdmascope {
namespace {

bool is_pending(const Completion& completion) {
    return completion.state == entry_state::pending;
}

/// A work queue that cannot be read gets its problem when its own turn comes.
void name_request(const WorkQueue& queue, std::uint64_t slot, Completion& completion) try {
    completion.wr_id = queue.wr_id(slot);
    if (queue.opcode_at && completion.opcode.value_or("UMR") == "UMR")
        if (const Text opcode = queue.opcode_at(slot))
            completion.opcode = opcode;
} catch (const Error&) {
}

History history_in(const ring::Contents<Completion>& contents) {
    const std::vector<Completion>& entries = contents.entries;
    if (entries.size() == contents.cursors.producer() && entries.size() < contents.cursors.slots)
        return History::whole;
    // If the n-th entry is always for one QP's n-th slot, no other queue has had a turn.
    std::uint64_t counter = contents.cursors.producer() - entries.size();
    const auto first_pending = std::ranges::find_if(entries, is_pending);
    const bool is_in_step = std::all_of(entries.begin(), first_pending, [&](const Completion& entry) {
        return entry.side == "send" && entry.qpn == entries.front().qpn &&
               entry.wqe_index == counter++ % ring::index_modulus;
    });
    return is_in_step && first_pending != entries.begin() ? History::one_sender : History::part;
}

} // namespace

void WorkQueue::open(const std::function<ring::Ledger()>& read_cursors) try {
    ledger = read_cursors();
} catch (const Error& error) {
    failure = error;
}

KnownQp& Settlement::add_qp(const Object& ib_qp, std::uint64_t hw_qpn) {
    KnownQp& known = qps_[hw_qpn];
    known.qpn = ib_qp["qp_num"];
    if (const std::uint64_t port = ib_qp["port"]; port != 0)
        known.port = port;
    known.send.cq = ib_qp["send_cq"];
    known.recv.cq = ib_qp["recv_cq"];
    known.srq = ib_qp["srq"];
    if (known.srq != 0) {
        srqs_[known.srq].cqs.insert(known.recv.cq);
        known.srqn = ib_qp.find("srq.res.id");
    }
    return known;
}

void Settlement::add_completions(const Object& ib_cq, CompletionQueue& row, std::vector<Completion> first) {
    std::uint64_t seq = 0;
    const auto add = [&](Completion& completion) {
        completion.device = walk_.device;
        completion.cqn = row.cqn;
        completion.hw_cqn = row.hw_cqn;
        completion.seq = seq++;
        walk_.sink.add(completion);
    };
    histories_[ib_cq.address()] = History::none;
    rings_.add({"cq", row.cqn, {}, ib_cq["res.user"] != 0}, [&](Ring& ring) {
        CompletionRing read = read_cq_(ib_cq, ring);
        settle(ib_cq.address(), read.contents);
        ring.origin = read.memory.origin(0);
        ring::set_cursors(ring, read.contents.cursors);
        if (read.is_inferred)
            ring.state = "inferred";
        row.pending = read.contents.cursors.used + first.size();
        std::vector<Completion>& entries = read.contents.entries;
        for (Completion& completion : entries)
            completion.origin = read.memory.origin(completion.slot.value_or(0) * read.stride);
        entries.insert(std::ranges::find_if(entries, is_pending), first.begin(), first.end());
        std::ranges::for_each(entries, add);
    });
}

History Settlement::history(std::uint64_t ib_cq) {
    if (histories_.try_emplace(ib_cq, History::none).second && ib_cq != 0) {
        walk_.attempt("a CQ outside the chosen ones", [&] {
            Ring unused;
            CompletionRing read = read_cq_(walk_.kernel.object("ib_cq", ib_cq, "ib_core"), unused);
            settle(ib_cq, read.contents);
        });
    }
    return histories_.at(ib_cq);
}

History Settlement::history(const SharedQueue& srq) {
    History least = History::whole;
    for (const std::uint64_t cq : srq.cqs)
        least = std::min(least, history(cq));
    return least;
}

Number Settlement::uncovered(WorkQueue& queue) {
    if (!queue.ledger)
        throw Error(queue.failure.value_or(Error(ProblemKind::missing, "its cursors could not be read")));
    const History known = history(queue.cq);
    if (known == History::none)
        return std::nullopt;
    if (known >= History::one_sender && !queue.ledger->uncovered()) {
        queue.ledger->history_is_whole();
        queue.is_inferred = known == History::one_sender;
    }
    return queue.ledger->uncovered();
}

/// A Ledger takes the pending completions forwards, and then the consumed ones backwards.
void Settlement::settle(std::uint64_t ib_cq, ring::Contents<Completion>& contents) {
    std::vector<Completion>& entries = contents.entries;
    const auto first_pending = std::ranges::find_if(entries, is_pending);
    const auto settle_one = [&](Completion& completion) { settle(ib_cq, completion); };
    std::for_each(first_pending, entries.end(), settle_one);
    std::for_each(std::make_reverse_iterator(first_pending), entries.rend(), settle_one);
    histories_[ib_cq] = history_in(contents);
}

void Settlement::settle(std::uint64_t ib_cq, Completion& completion) {
    if (!completion.qpn || !completion.wqe_index)
        return;
    const auto alias = aliases_.find(*completion.qpn);
    const auto found = qps_.find(alias != aliases_.end() ? alias->second : *completion.qpn);
    if (found == qps_.end())
        return;
    KnownQp& qp = found->second;
    WorkQueue& queue = completion.side == "send" ? qp.send : qp.recv;
    if (queue.cq != ib_cq) // An earlier QP had this number.
        return;
    completion.qpn = qp.qpn;
    completion.port = qp.port;
    if (completion.side == "recv" && qp.srq != 0) {
        completion.srqn = qp.srqn;
        settle_shared(srqs_[qp.srq], completion);
    } else if (queue.ledger) {
        const Number slot = is_pending(completion) ? queue.ledger->pending(*completion.wqe_index)
                                                   : queue.ledger->consumed(*completion.wqe_index);
        if (slot)
            name_request(queue, *slot, completion);
    }
}

/// A polled slot may have been posted again, so only a pending completion gets its wr_id.
void Settlement::settle_shared(SharedQueue& srq, Completion& completion) {
    const std::uint64_t slot = completion.wqe_index.value_or(0);
    ++srq.completions;
    if (is_pending(completion) || !srq.newest_slot)
        srq.newest_slot = slot;
    if (!is_pending(completion) || slot >= srq.slots)
        return;
    srq.unpolled.insert(slot);
    if (srq.wr_ids)
        completion.wr_id = srq.wr_ids->at(slot).value();
}

} // namespace rdmascope
