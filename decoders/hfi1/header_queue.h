#pragma once
// An hfi1 receive header queue. Each entry ends in the receive header flags (RHF), with the packet's headers before
// them. The payload is in an eager buffer, of which a context has a ring too.

#include "model/packet.h"
#include "ring/slots.h"

namespace rdmascope::hfi1 {

/// Entries are numbered 1 to 13, round and round.
std::uint64_t next_sequence(std::uint64_t sequence);

Record rhf_of(Bytes entry);

/// Sequence mode: entries wait from `head` on, for as long as they carry the number that is due.
ring::Cursors cursors_by_sequence(const ring::Slots& entries, std::uint64_t head, std::uint64_t due);

/// With no head to start from: the slot at which the numbering breaks.
std::uint64_t producer_by_sequence(const ring::Slots& entries);

/// How many of the packet's bytes are in its eager buffer.
std::uint64_t eager_size(Bytes entry);

/// A row that holds the RHF. Of a packet whose headers make no sense, it has only `rhf`, `length` and `header`.
Packet packet(Bytes entry, Bytes eager = {});

/// Tells, from the newest entry back, whether a later packet may have taken an entry's place in the eager buffers.
class EagerHistory {
public:
    explicit EagerHistory(std::uint64_t buffers) : buffers_(buffers) {}

    bool is_intact(const Record& rhf);

private:
    std::uint64_t buffers_;
    std::uint64_t buffers_back_ = 0;
    Number index_;
    std::uint64_t offset_ = 0;
};

} // namespace rdmascope::hfi1
