#include "ehca/rings.h"

#include "ehca/entries.h"
#include "layout/catalog.h"
#include "ring/first_lap.h"
#include "ring/rows.h"

namespace rdmascope::ehca {
namespace {

std::optional<bool> toggle_of(Bytes slot, ToggleByte where) {
    if (all_zero(slot))
        return std::nullopt;
    return read_bits(slot, static_cast<std::size_t>(where) * 8, 1, ByteOrder::big) != 0;
}

template <class Decode>
void add_written(Sink& sink, const char* queue, const ring::Slots& slots, Number producer, Decode decode) {
    ring::add_image(sink, queue, slots, producer, [&](std::uint64_t slot) {
        auto row = all_zero(slots[slot]) ? std::nullopt : std::optional(decode(slots[slot]));
        if (row)
            row->state.reset();
        return row;
    });
}

} // namespace

ring::Cursors cursors_by_toggle(const ring::Slots& slots, ToggleByte where, std::uint64_t consumer, bool toggle) {
    ring::Cursors cursors = ring::Cursors::between(consumer, consumer, slots.count());
    while (cursors.used < cursors.slots &&
           toggle_of(slots[cursors.producer()], where) == ring::owner_at(cursors.producer(), cursors.slots, toggle))
        ++cursors.used;
    return cursors;
}

std::uint64_t producer_by_toggle(const ring::Slots& slots, ToggleByte where) {
    return ring::producer_by_owner(slots.count(), [&](std::uint64_t slot) { return toggle_of(slots[slot], where); });
}

bool read_ring_image(const LayoutPtr& entry, std::size_t stride, Bytes image, Sink& sink) {
    const std::string& type = entry->name();
    if (type != "ehca_cqe" && type != "ehca_eqe" && type != "ehca_wqe")
        return false;
    const ring::Slots slots(image, stride);
    if (type == "ehca_cqe")
        add_written(sink, "cq", slots, producer_by_toggle(slots, ToggleByte::completion),
                    [&](Bytes slot) { return completion(make_record(type, slot)); });
    else if (type == "ehca_eqe")
        add_written(sink, "eq", slots, producer_by_toggle(slots, ToggleByte::event),
                    [&](Bytes slot) { return event(make_record(type, slot)); });
    else
        add_written(sink, request(slots[0]).queue == "send" ? "send" : "recv", slots,
                    ring::producer_of_first_lap(slots), request);
    return true;
}

} // namespace rdmascope::ehca
