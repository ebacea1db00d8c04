#pragma once
// Rings in the kernel's own pages, which is where sif and ehca keep those of processes too.

#include "base/text.h"
#include "model/ring.h"
#include "ring/slots.h"
#include "walks/walk.h"

namespace rdmascope::untracked {

/// A buffer in pieces of one size, each at a kernel address.
struct Pieces {
    std::vector<std::uint64_t> addresses;
    std::uint64_t piece_size = 0;

    /// Throws a `malformed` Error beyond the last piece.
    std::uint64_t address_at(std::uint64_t offset) const;
};

/// A whole ring, read at once.
class RingImage {
public:
    /// Throws an Error if the sizes are absurd or a page is missing.
    RingImage(Kernel& kernel, Pieces pieces, std::uint64_t slots, std::uint64_t stride);

    ring::Slots slots() const { return {bytes_, stride_}; }

    /// Says where an entry is: in which device, slot and address, and that `seq` entries come before it.
    template <class Entry>
    void place(Entry& entry, const Walk& walk, std::uint64_t slot, std::uint64_t seq) const {
        entry.device = walk.device;
        entry.slot = slot;
        entry.seq = seq;
        entry.origin = hex(pieces_.address_at(slot * stride_));
    }

private:
    Pieces pieces_;
    std::uint64_t stride_;
    Buffer bytes_;
};

/// Adds the Ring that `read` fills in. If that throws an Error, the ring is `missing`, and the result is false.
bool add_ring(const Walk& walk, const char* queue, std::uint64_t number, Number port,
              const std::function<void(Ring&)>& read);

inline const char* state_of_entry(const ring::Place& place) {
    return place.is_waiting ? entry_state::pending : entry_state::consumed;
}

} // namespace rdmascope::untracked
