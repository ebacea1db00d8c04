#include "export/frame_stream.h"
#include "export/views.h"

#include <algorithm>
#include <fmt/core.h>

namespace rdmascope {

std::optional<ExportFormat> export_format_named(std::string_view name) {
    constexpr std::array<std::string_view, 4> names{"pcap", "pcapng", "csv", "json"};
    const auto* found = std::find(names.begin(), names.end(), name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<ExportFormat>(found - names.begin()));
}

FrameKinds frame_kinds_named(std::string_view names) {
    FrameKinds kinds{false, false, false};
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = names.find(',', start);
        const std::string_view name = names.substr(start, end - start);
        if (name != "packets" && name != "rebuilt" && name != "records")
            throw Failure(fmt::format("'{}' is no kind of frame; there are packets, rebuilt and records", name));
        (name == "packets" ? kinds.packets : name == "rebuilt" ? kinds.rebuilt : kinds.records) = true;
    }
    return kinds;
}

ExportReport export_store(const Store& store, const ExportOptions& options, const std::string& path) {
    const Scope scope(store, options.selection);
    if (options.format == ExportFormat::csv || options.format == ExportFormat::json)
        return export_views(store, scope, options, path);
    FrameStream stream(path, options);
    stream.add(store, scope);
    stream.finish();
    ExportReport report = stream.report();
    if (report.written == 0)
        report.notes.emplace_back("the file has no frames: they come from packets, send requests, error completions "
                                  "and raw records, and the selection has none");
    return report;
}

} // namespace rdmascope
