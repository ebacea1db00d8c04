#include "checks/error_events.h"

namespace rdmascope {

ErrorEvents::ErrorEvents(Inspection& inspection, const char* kind) : index_(inspection.index()) {
    Query row =
        inspection.query(fmt::format("SELECT device, object, min(id) FROM events WHERE snapshot = ?1 AND severity = "
                                     "'error' AND object_kind = '{}' AND object IS NOT NULL GROUP BY 1, 2",
                                     kind));
    while (row.next())
        first_.emplace(std::pair(index_.device_called(text_of(row[0])), number_of(row[1])),
                       number_of(row[2]).value_or(0));
}

std::optional<Stored<Event>> ErrorEvents::of(const Text& device, Number number) const {
    const auto found = first_.find({device, number});
    return found == first_.end() ? std::nullopt : index_.load<Event>(found->second);
}

} // namespace rdmascope
