#include "model/event_kind.h"

#include <algorithm>

namespace rdmascope {

const EventKind* kind_of(const Event& row, std::span<const EventKind> kinds) {
    const auto found = std::ranges::find(kinds, row.name.value_or(""), &EventKind::name);
    return found != kinds.end() ? &*found : nullptr;
}

Event named_event(const char* family, std::uint64_t type, const Enumeration& names, std::span<const EventKind> kinds) {
    Event row;
    row.family = family;
    row.state = entry_state::logged;
    row.type = type;
    for (const Enumerator& known : names.values)
        if (known.value == type)
            row.name = known.name;
    if (const EventKind* kind = kind_of(row, kinds)) {
        row.severity = kind->severity;
        row.object_kind = kind->object_kind != nullptr ? Text(kind->object_kind) : std::nullopt;
    } else if (row.name) {
        row.severity = "info";
    }
    return row;
}

} // namespace rdmascope
