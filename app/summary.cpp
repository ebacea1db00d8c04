#include "summary.h"

#include "cli/terminal.h"

#include <fmt/core.h>

namespace rdmascope {

void print_snapshot_summary(const Store& store, SnapshotId snapshot, bool as_json) {
    const std::string source = snapshot_info(store, snapshot).source;
    NamedValues object{{"snapshot", snapshot}, {"source", source}};
    std::string counts;
    for (const char* table : {"devices", "qps", "cqs", "eqs", "work_requests", "completions", "events", "packets",
                              "trace_events", "bare_records", "findings", "problems"}) {
        const std::int64_t count = store.count(snapshot, table);
        object.emplace_back(table, count);
        const std::string_view plural = table;
        if (count > 0)
            counts += fmt::format("{}{} {}", counts.empty() ? "" : ", ", count,
                                  plural.substr(0, plural.size() - (count == 1 ? 1 : 0)));
    }
    print_line(as_json ? to_json(object)
                       : paint(fmt::format("{}#{}: {}: {}", store.path(), snapshot, source,
                                           counts.empty() ? "no queues" : counts)));
}

} // namespace rdmascope
