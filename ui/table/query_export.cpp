#include "table/query_export.h"

#include "common/files.h"
#include "export/export.h"

namespace rdmascope::ui {

void ask_to_export_query(QWidget* parent, Session& session, const QString& name, std::function<Store(Worker&)> open,
                         const std::string& sql, const std::vector<Value>& parameters) {
    const auto write = [=, &session, open = std::move(open)](const QString& path) {
        session.run_job("Exporting", [=](Worker& worker) {
            ExportOptions options{path.endsWith(".json") ? ExportFormat::json : ExportFormat::csv};
            options.progress = [&](std::uint64_t written) { worker.progress({}, written, 0); };
            const Store store = open(worker);
            const ExportReport report = export_query(store.query(sql, parameters), options, path.toStdString());
            return ("Wrote " + counted(static_cast<std::int64_t>(report.written), "row") + " to " + path).toStdString();
        });
    };
    ask_where_to_save(parent, "Export rows", name, {"CSV (*.csv)", "JSON (*.json)"}, write);
}

} // namespace rdmascope::ui
