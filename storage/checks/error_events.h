#pragma once
// The error events of a snapshot, by the queue that they name.

#include "checks/rule.h"
#include "model/event.h"

namespace rdmascope {

class ErrorEvents {
public:
    /// `kind` is as in `events.object_kind`.
    ErrorEvents(Inspection& inspection, const char* kind);

    /// The first for a queue, by the adapter's number for it.
    std::optional<Stored<Event>> of(const Text& device, Number number) const;

private:
    SnapshotIndex& index_;
    std::map<std::pair<Text, Number>, RowId> first_;
};

} // namespace rdmascope
