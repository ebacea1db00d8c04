#include "export/views.h"

#include "base/text.h"
#include "export/output_file.h"

#include <algorithm>
#include <fmt/format.h>

namespace rdmascope {
namespace {

/// An apostrophe keeps a spreadsheet from taking text for a formula. Many split cells at semicolons too.
std::string defused(std::string_view text) {
    constexpr std::string_view formula_starts = "=+-@", ignored = " \"";
    std::string safe;
    bool starts_cell = true;
    for (const char letter : text) {
        if (starts_cell && formula_starts.find(letter) != std::string_view::npos)
            safe += '\'';
        starts_cell = letter == ';' || (starts_cell && ignored.find(letter) != std::string_view::npos);
        safe += letter;
    }
    return safe;
}

std::string csv_cell(const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    if (text == nullptr)
        return to_text(value);
    const std::string safe = defused(printable(*text));
    // CSV quotes as SQL does. Empty text is quoted, so that it differs from NULL.
    return safe.empty() || safe.find_first_of(",;\" ") != std::string::npos ? quoted_name(safe) : safe;
}

/// One table, from one or more queries with the same columns.
class TableOutput {
public:
    TableOutput(OutputFile& file, const ExportOptions& options, ExportReport& report)
        : file_(file), options_(options), report_(report) {}

    void add(Query query) {
        if (!has_begun_)
            begin(query.columns());
        while (query.next()) {
            if (is_csv())
                write_csv_line(query.values());
            else
                file_.write((rows_ == 0 ? "\n" : ",\n") + to_json(query.named()));
            ++rows_;
            ++report_.written;
            if (options_.progress)
                options_.progress(report_.written);
        }
    }

    void end() {
        if (!is_csv())
            file_.write(has_begun_ ? "\n]" : "[]");
    }

private:
    bool is_csv() const { return options_.format == ExportFormat::csv; }

    void begin(const std::vector<std::string>& columns) {
        has_begun_ = true;
        if (is_csv())
            write_csv_line({columns.begin(), columns.end()});
        else
            file_.write("[");
    }

    void write_csv_line(const std::vector<Value>& cells) {
        std::string line;
        for (std::size_t i = 0; i < cells.size(); ++i)
            line.append(i == 0 ? "" : ",").append(csv_cell(cells[i]));
        file_.write(line + "\r\n");
    }

    OutputFile& file_;
    const ExportOptions& options_;
    ExportReport& report_;
    bool has_begun_ = false;
    std::uint64_t rows_ = 0;
};

class ViewExport {
public:
    ViewExport(const Store& store, const Scope& scope) : store_(store), scope_(scope) {}

    void write(const std::string& name, TableOutput output) const {
        for (const Snapshot& snapshot : scope_.snapshots())
            output.add(rows(name, snapshot.id));
        output.end();
    }

    bool has_rows(const std::string& name) const {
        return std::ranges::any_of(scope_.snapshots(), [&](const Snapshot& snapshot) {
            return store_.count(snapshot.id, name) > 0 && rows(name, snapshot.id).next();
        });
    }

    std::string main_view() const {
        for (const char* name : {"qps", "completions", "packets", "work_requests", "events", "trace_events"})
            if (has_rows(name))
                return name;
        std::vector<TableInfo> views = store_.tables();
        std::stable_partition(views.begin(), views.end(), [](const TableInfo& view) { return view.is_struct; });
        const auto filled = std::ranges::find_if(views, [&](const TableInfo& view) { return has_rows(view.name); });
        return filled == views.end() ? "snapshots" : filled->name;
    }

private:
    Query rows(const std::string& name, SnapshotId snapshot) const {
        if (name == "snapshots")
            return store_.query("SELECT * FROM snapshots WHERE id = ?", {snapshot});
        const auto view = store_.table(name);
        if (!view)
            throw Failure(
                fmt::format("there is no view '{}'; `rdmascope list INPUT` shows those that have rows", name));
        return store_.query(fmt::format("SELECT * FROM {} WHERE snapshot = ? AND {}", quoted_name(view->name),
                                        scope_.condition(snapshot, *view)),
                            {snapshot});
    }

    const Store& store_;
    const Scope& scope_;
};

void finish(OutputFile& file, const ExportOptions& options) {
    if (options.format == ExportFormat::json)
        file.write("\n");
    file.finish();
}

} // namespace

ExportReport export_views(const Store& store, const Scope& scope, const ExportOptions& options,
                          const std::string& path) {
    const ViewExport views(store, scope);
    ExportReport report;
    OutputFile file(path);
    if (!options.view.empty()) {
        views.write(options.view, {file, options, report});
    } else if (options.format == ExportFormat::csv) {
        const std::string name = views.main_view();
        report.notes.push_back(fmt::format("CSV holds one view, here {}; --view picks another", name));
        views.write(name, {file, options, report});
    } else {
        file.write("{\"snapshots\": ");
        views.write("snapshots", {file, options, report});
        for (const TableInfo& view : store.tables())
            if (views.has_rows(view.name)) {
                file.write(fmt::format(",\n{}: ", to_json(Value(view.name))));
                views.write(view.name, {file, options, report});
            }
        file.write("}");
    }
    finish(file, options);
    return report;
}

ExportReport export_query(Query query, const ExportOptions& options, const std::string& path) {
    if (options.format != ExportFormat::csv && options.format != ExportFormat::json)
        throw Failure("the rows of a query can be exported as CSV or JSON only");
    ExportReport report;
    OutputFile file(path);
    TableOutput output(file, options, report);
    output.add(std::move(query));
    output.end();
    finish(file, options);
    return report;
}

} // namespace rdmascope
