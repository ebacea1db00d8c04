#include "checks/rule.h"

#include "model/finding.h"

#include <algorithm>
#include <array>

namespace rdmascope {
namespace {

constexpr std::uint64_t most_findings_of_a_rule = 50'000;

} // namespace

Subject subject_of(const QpEnd& qp) {
    return {known(qp.device), qp.port, qp.qpn};
}

void Report::place_at(const Row& logged, const Text& host, const Text& time) {
    if (logged.line) {
        origin = logged.origin;
        line = logged.line;
    }
    details.emplace_back("host", sql_value(host));
    details.emplace_back("time", sql_value(time));
}

void Inspection::run(const char* rule, const std::function<void()>& check) {
    rule_ = rule;
    reported_ = 0;
    std::string remark;
    try {
        check();
        if (reported_ > most_findings_of_a_rule)
            remark = fmt::format("{} of this rule are not listed.",
                                 count_of(reported_ - most_findings_of_a_rule, "more finding"));
    } catch (const Error& error) {
        remark = fmt::format("Cannot tell: {}.", error.what());
    }
    reported_ = 0;
    if (!remark.empty())
        report({.summary = remark, .advice = "The tables hold everything that was read: see `rdmascope list`."});
}

void Inspection::report(Report report) {
    if (++reported_ > most_findings_of_a_rule)
        return;
    report.rule = report.rule != nullptr ? report.rule : rule_;
    if (report.severity != Severity::info)
        alarms_[{report.rule, report.about.device}][report.about.qpn] = {.advice = report.advice, .rule = report.rule};
    Finding row;
    row.severity = std::array{"error", "warning", "info"}.at(static_cast<std::size_t>(report.severity));
    row.rule = report.rule;
    row.device = std::move(report.about.device);
    row.port = report.about.port;
    row.qpn = report.about.qpn;
    row.cqn = report.about.cqn;
    row.ctxt = report.about.ctxt;
    row.summary = std::move(report.summary);
    row.advice = std::move(report.advice);
    row.evidence = evidence_json(report.evidence);
    row.origin = std::move(report.origin);
    row.line = report.line;
    row.details = std::move(report.details);
    std::erase_if(row.details, [](const auto& detail) { return is_null(detail.second); });
    keep_(report.holder.value_or(snapshot_), row);
}

const Report* Inspection::alarm_on(const QpEnd& qp, std::initializer_list<std::string_view> rules) const {
    for (const std::string_view rule : rules)
        if (const auto of_rule = alarms_.find({rule, known(qp.device)}); of_rule != alarms_.end())
            if (const auto found = of_rule->second.find(qp.qpn); found != of_rule->second.end())
                return &found->second;
    return nullptr;
}

bool Inspection::has_alarm_on(const Text& device, std::initializer_list<std::string_view> rules) const {
    return std::ranges::any_of(rules, [&](std::string_view rule) { return alarms_.contains({rule, device}); });
}

Failures& Inspection::failures() {
    if (!failures_)
        failures_.emplace(joins_, snapshot_);
    return *failures_;
}

SnapshotIndex* Inspection::earlier_than(SnapshotId snapshot, const std::vector<SnapshotId>& history) {
    for (const SnapshotId before : history)
        if (hosts().seconds_between(before, snapshot) >= 1.0)
            return &joins_.index(before);
    return nullptr;
}

std::string Inspection::since(SnapshotId before) const {
    const Real gap = hosts().seconds_between(before, snapshot_);
    return gap > 0.0 ? fmt::format("in the {} since snapshot {}", duration_text(gap.value_or(0)), before)
                     : fmt::format("since snapshot {}", before);
}

RowLink Inspection::link(std::string_view role, const QpEnd& qp) const {
    return link_to(qp, fmt::format("{}: {}", role, name_of(qp)));
}

} // namespace rdmascope
