#pragma once
// An adapter's CQE names its request only by QP and index, and a request is outstanding until a CQE covers it. So the
// two kinds of ring are read against each other: CQs first, one at a time, leaving a Ledger for each work queue.

#include "ring/ledger.h"
#include "walks/adapter/ring_log.h"

#include <set>
#include <unordered_map>

namespace rdmascope {

/// A CQ as its family reads it.
struct CompletionRing {
    QueueMemory memory;
    std::uint64_t stride = 0;
    ring::Contents<Completion> contents;
    bool is_inferred = false;
};

/// One side of a QP.
struct WorkQueue {
    std::uint64_t cq = 0; ///< The address of its ib_cq.
    std::optional<ring::Ledger> ledger;
    std::optional<Object> wr_ids; ///< A process keeps its own.
    /// For completions that do not say what their request was.
    std::function<Text(std::uint64_t slot)> opcode_at;

    bool is_inferred = false;     ///< That it has had no completion was deduced, not seen.
    std::optional<Error> failure; ///< Why there is no ledger.

    /// Sets `ledger`, or else `failure`.
    void open(const std::function<ring::Ledger()>& read_cursors);
    Number wr_id(std::uint64_t slot) const { return wr_ids ? Number(wr_ids->at(slot).value()) : std::nullopt; }
};

/// What its CQs say of an SRQ.
struct SharedQueue {
    std::optional<Object> wr_ids;
    std::uint64_t slots = 0;
    std::set<std::uint64_t> cqs;
    std::set<std::uint64_t> unpolled; ///< The slots that pending completions name.
    std::uint64_t completions = 0;
    Number newest_slot;
};

struct KnownQp {
    Number qpn, port, srqn;
    std::uint64_t srq = 0; ///< The address of its ib_srq.
    WorkQueue send, recv;
};

/// How much of a CQ's past its ring holds.
enum class History : std::uint8_t {
    none,
    part,
    one_sender, ///< By their numbering, the entries that are gone were all sends of one QP.
    whole
};

class Settlement {
public:
    /// `read_cq` sets the Ring's size before it reads anything that a dump may lack.
    using ReadCq = std::function<CompletionRing(const Object& ib_cq, Ring& ring)>;

    Settlement(const Walk& walk, RingLog& rings, ReadCq read_cq)
        : walk_(walk), rings_(rings), read_cq_(std::move(read_cq)) {}

    /// Every QP must be known before the first CQ is read. `hw_qpn` is the number that its CQEs carry.
    KnownQp& add_qp(const Object& ib_qp, std::uint64_t hw_qpn);
    void add_alias(std::uint64_t hw_qpn, std::uint64_t other_number) { aliases_[other_number] = hw_qpn; }
    KnownQp& qp(std::uint64_t hw_qpn) { return qps_[hw_qpn]; }
    SharedQueue& srq(std::uint64_t ib_srq) { return srqs_[ib_srq]; }

    /// Hands over the Ring and its completions, after `first`: pending ones that the driver made itself.
    void add_completions(const Object& ib_cq, CompletionQueue& row, std::vector<Completion> first = {});

    /// Reads the CQ if the walk has passed it over.
    History history(std::uint64_t ib_cq);
    History history(const SharedQueue& srq);
    /// The slots before the producer that no completion covers, if that can be known. Throws the queue's `failure`.
    Number uncovered(WorkQueue& queue);

private:
    void settle(std::uint64_t ib_cq, ring::Contents<Completion>& contents);
    void settle(std::uint64_t ib_cq, Completion& completion);
    static void settle_shared(SharedQueue& srq, Completion& completion);

    const Walk& walk_;
    RingLog& rings_;
    ReadCq read_cq_;
    std::unordered_map<std::uint64_t, KnownQp> qps_;
    std::unordered_map<std::uint64_t, std::uint64_t> aliases_;
    std::unordered_map<std::uint64_t, SharedQueue> srqs_;
    std::unordered_map<std::uint64_t, History> histories_;
};

} // namespace rdmascope
