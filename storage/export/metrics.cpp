#include "export/metrics.h"

#include "base/text.h"
#include "query/wording.h"
#include "report/verdict.h"

#include <fmt/core.h>

namespace rdmascope {
namespace {

struct Metric {
    const char* name;
    const char* type;
    const char* help;
    const char* sql; ///< Its labels, and last its value, for snapshot ?1. No two rows may have the same labels.
};

constexpr Metric metrics[]{
    {"findings", "gauge", "Findings of each severity.",
     "SELECT column1 AS severity, (SELECT count(*) FROM findings WHERE snapshot = ?1 AND severity = column1) "
     "FROM (VALUES ('error'), ('warning'), ('info'))"},
    {"rule_findings", "gauge", "Findings of each rule and device.",
     "SELECT severity, rule, device, count(*) FROM findings WHERE snapshot = ?1 GROUP BY 1, 2, 3"},
    {"port_active", "gauge", "1 if the port is active.",
     "SELECT device, port, max(state LIKE 'ACTIVE%') FROM ports WHERE snapshot = ?1 AND state NOT NULL GROUP BY 1, 2"},
    {"counter_total", "counter", "The counters of ports and devices, by the driver's names.",
     "SELECT device, port, name, max(value) FROM counters WHERE snapshot = ?1 AND value >= 0 GROUP BY 1, 2, 3"},
    {"snapshot_timestamp_seconds", "gauge", "When the snapshot was taken.",
     "SELECT strftime('%s', taken_at) FROM snapshots WHERE id = ?1 AND strftime('%s', taken_at) NOT NULL"},
};

constexpr Metric read_whole{"read_whole", "gauge", "0 if a fault could hide in what was not read.", ""};

std::string metric_label(std::string_view name, const std::string& value) {
    std::string escaped;
    for (const char letter : printable(value))
        escaped.append(letter == '\\' || letter == '"' ? "\\" : "").push_back(letter);
    return value.empty() ? "" : fmt::format(R"({}="{}")", name, escaped);
}

std::string metric_heading(const Metric& metric) {
    return fmt::format("# HELP rdmascope_{0} {1}\n# TYPE rdmascope_{0} {2}\n", metric.name, metric.help, metric.type);
}

std::string metric_sample(const Metric& metric, const std::string& labels, const std::string& value) {
    return fmt::format("rdmascope_{}{} {}\n", metric.name, labels.empty() ? "" : "{" + labels + "}", value);
}

} // namespace

std::string prometheus_metrics(const Store& store, const std::vector<SnapshotId>& snapshots) {
    const std::vector<SnapshotId> last = last_of_each_machine(store, snapshots);
    std::map<SnapshotId, std::string> host_labels;
    for (const Snapshot& snapshot : last.size() > 1 ? store.snapshots() : std::vector<Snapshot>())
        host_labels[snapshot.id] = joined(
            {metric_label("host", snapshot.host.value_or("")), metric_label("snapshot", std::to_string(snapshot.id))},
            ",");
    std::string text;
    for (const Metric& metric : metrics) {
        text += metric_heading(metric);
        for (const SnapshotId snapshot : last) {
            for (Query row = store.query(metric.sql, {snapshot}); row.next();) {
                std::vector<std::string> labels{host_labels[snapshot]};
                for (std::size_t i = 0; i + 1 < row.columns().size(); ++i)
                    labels.push_back(metric_label(row.columns()[i], to_text(row[i])));
                text += metric_sample(metric, joined(labels, ","), to_text(row[row.columns().size() - 1]));
            }
        }
    }
    text += metric_heading(read_whole);
    for (const SnapshotId snapshot : last)
        text += metric_sample(read_whole, host_labels[snapshot], verdict_on(store, {snapshot}).has_gaps ? "0" : "1");
    return text;
}

std::string metrics_of_nothing_read() {
    return metric_heading(read_whole) + metric_sample(read_whole, "", "0");
}

} // namespace rdmascope
