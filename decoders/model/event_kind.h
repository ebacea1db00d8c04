#pragma once
// From an adapter's event code to an Event, by a table that each family has.

#include "model/event.h"

namespace rdmascope {

struct EventKind {
    std::string_view name;
    const char* severity;
    const char* object_kind = nullptr;
    const char* object_field = nullptr; ///< Where its entry names the object, if that differs among the kinds.
};

const EventKind* kind_of(const Event& row, std::span<const EventKind> kinds);

/// A logged event. One that has a name but is not among `kinds` is `info`, and names no object.
Event named_event(const char* family, std::uint64_t type, const Enumeration& names, std::span<const EventKind> kinds);

} // namespace rdmascope
