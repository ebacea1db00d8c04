#include "time/timeline.h"

#include "base/text.h"

#include <QDateTime>

#include <map>
#include <unordered_set>

namespace rdmascope::ui {
namespace {

constexpr std::ptrdiff_t most_snapshots = 600;
constexpr std::size_t most_moments = 300'000;
constexpr std::size_t most_series = 5'000;
/// No host stays up this long, so a greater number of seconds counts from 1970.
constexpr double longest_uptime = 1e9;

constexpr const char* qp_name = "printf('%s QP %d%s', device, qpn, iif(qpn < 2, printf(' port %d', port), ''))";
constexpr const char* port_name = "printf('%s%s', device, iif(port IS NULL, '', printf(' port %d', port)))";

Real wall_time(const Snapshot& snapshot) {
    return parse_utc(snapshot.taken_at.value_or(""));
}

Real seconds_in(const Value& stamp) {
    if (const auto* real = std::get_if<double>(&stamp))
        return *real;
    bool is_number = false;
    const double seconds = QString::fromStdString(to_text(stamp)).toDouble(&is_number);
    return is_number && std::isfinite(seconds) ? seconds : parse_utc(to_text(stamp));
}

Timeline::Clock clock_for(const Store& store, const std::vector<Snapshot>& snapshots) {
    if (snapshots.size() > 1 || (wall_time(snapshots[0]) && snapshots[0].uptime))
        return std::ranges::all_of(snapshots, [](auto& one) { return wall_time(one).has_value(); })
                   ? Timeline::Clock::utc
                   : Timeline::Clock::snapshot;
    for (const std::string table : {"log_lines", "trace_events"})
        for (Query rows = store.query(
                 "SELECT time FROM " + table + " WHERE snapshot = ? AND time IS NOT NULL LIMIT 100", {snapshots[0].id});
             rows.next();)
            if (const Real seconds = seconds_in(rows[0]))
                return *seconds > longest_uptime ? Timeline::Clock::utc : Timeline::Clock::since_boot;
    return Timeline::Clock::snapshot;
}

class Builder {
public:
    Builder(const Store& store, Timeline& timeline) : store_(store), timeline_(timeline) {}

    Real time_of(const Snapshot& snapshot) const {
        return timeline_.clock == Timeline::Clock::utc          ? wall_time(snapshot)
               : timeline_.clock == Timeline::Clock::since_boot ? snapshot.uptime
                                                                : Real(snapshot.id);
    }

    void add(const Snapshot& snapshot) {
        snapshot_ = &snapshot;
        if (const Real time = time_of(snapshot)) {
            timeline_.stops.emplace_back(*time, snapshot.id);
            add_points(*time, "counters", std::string(port_name) + " || ' ' || name", "value");
            add_points(*time, "qps", std::string(qp_name) + " || ' outstanding sends'", "sq_outstanding");
            add_points(*time, "qps", std::string(qp_name) + " || ' outstanding receives'", "rq_outstanding");
            add_points(*time, "cqs", "printf('%s CQ %d pending', device, cqn)", "pending");
            add_points(*time, "srqs", "printf('%s SRQ %d outstanding', device, srqn)", "outstanding");
            add_state_changes(*time, "qps", qp_name);
            add_state_changes(*time, "ports", port_name);
        }
        add_stamped(Lane::log, "SELECT id, time, message, level FROM log_lines WHERE snapshot = ?");
        add_stamped(
            Lane::trace,
            "SELECT id, time, printf('%s %s %s', cpu, name, fields), NULL FROM trace_events WHERE snapshot = ?");
        earlier_lines_.merge(std::exchange(lines_, {}));
    }

    std::vector<Series> series() {
        std::vector<Series> all;
        for (auto& [name, one] : series_)
            all.push_back(std::move(one));
        std::stable_partition(all.begin(), all.end(), std::mem_fn(&Series::moves));
        return all;
    }

private:
    struct Seen {
        Value state;
        SnapshotId snapshot = 0;
        RowId row = 0;
    };

    void add_moment(Moment moment) {
        timeline_.is_cut = timeline_.moments.size() >= most_moments || timeline_.is_cut;
        if (timeline_.moments.size() < most_moments)
            timeline_.moments.push_back(std::move(moment));
    }

    void add_points(double time, const std::string& table, const std::string& name, const std::string& column) {
        for (Query rows = store_.query("SELECT " + name + ", " + column + " FROM " + table +
                                           " WHERE snapshot = ? AND typeof(" + column + ") = 'integer'",
                                       {snapshot_->id});
             rows.next();) {
            const std::string key = to_text(rows[0]);
            const auto value = static_cast<std::uint64_t>(std::get<std::int64_t>(rows[1]));
            if (!series_.contains(key)) {
                // Most stay at zero, so they only become a series once they leave it.
                if (value == 0) {
                    zero_since_.try_emplace(key, time, time).first->second.second = time;
                    continue;
                }
                if (series_.size() >= most_series) {
                    timeline_.is_cut = true;
                    continue;
                }
                series_[key] = {one_line(key), table == "counters"};
                if (const auto zero = zero_since_.find(key); zero != zero_since_.end())
                    series_[key].points = {{zero->second.first, 0}, {zero->second.second, 0}};
            }
            series_[key].points.emplace_back(time, value);
        }
    }

    /// A snapshot with none of the table, such as a log, says nothing of what came or went.
    void add_state_changes(double time, const std::string& table, const std::string& name) {
        std::map<std::string, Seen> now;
        for (Query rows =
                 store_.query("SELECT " + name + ", state, id FROM " + table + " WHERE snapshot = ?", {snapshot_->id});
             rows.next();)
            now[to_text(rows[0])] = {rows[1], snapshot_->id, std::get<std::int64_t>(rows[2])};
        if (now.empty())
            return;
        const std::map<std::string, Seen> before = std::exchange(states_[table], now);
        const auto add = [&](const std::string& object, const Seen& seen, const QString& what, Tone tone) {
            add_moment({time, true, Lane::state, tone, seen.snapshot, seen.row, one_line(object) + ": " + what});
        };
        for (const auto& [object, seen] : now) {
            const auto old = before.find(object);
            const Tone tone = tone_of("state", seen.state) == Tone::error ? Tone::error : Tone::plain;
            if (old == before.end() && !before.empty())
                add(object, seen, "new, in " + value_text(seen.state), tone);
            else if (old != before.end() && old->second.state != seen.state)
                add(object, seen, value_text(old->second.state) + " → " + value_text(seen.state), tone);
        }
        for (const auto& [object, seen] : before)
            if (!now.contains(object))
                add(object, seen, "no longer listed", Tone::plain);
    }

    Real placed(Real seconds) const {
        const bool is_wall = seconds > longest_uptime;
        if (timeline_.clock == Timeline::Clock::snapshot)
            return time_of(*snapshot_);
        if (!seconds || is_wall == (timeline_.clock == Timeline::Clock::utc))
            return seconds;
        const Real taken = wall_time(*snapshot_);
        return !is_wall && taken && snapshot_->uptime ? Real(*taken - *snapshot_->uptime + *seconds) : Real();
    }

    /// Each snapshot repeats the log so far; a line counts where it is first seen.
    void add_stamped(Lane lane, const std::string& sql) {
        for (Query rows = store_.query(sql, {snapshot_->id}); rows.next();) {
            const std::size_t line = std::hash<std::string>()(to_text(rows[1]) + ' ' + to_text(rows[2]));
            if (earlier_lines_.contains(line))
                continue;
            lines_.insert(line);
            const Real time = placed(seconds_in(rows[1]));
            add_moment({time ? *time : time_of(*snapshot_).value_or(0), time.has_value(), lane,
                        is_null(rows[3]) ? Tone::plain : tone_of("level", rows[3], "log_lines"), snapshot_->id,
                        std::get<std::int64_t>(rows[0])});
        }
    }

    const Store& store_;
    Timeline& timeline_;
    const Snapshot* snapshot_ = nullptr;
    std::map<std::string, Series> series_;
    std::map<std::string, std::pair<double, double>> zero_since_; ///< The first and last time.
    std::map<std::string, std::map<std::string, Seen>> states_;
    std::unordered_set<std::size_t> earlier_lines_, lines_;
};

} // namespace

bool Series::moves() const {
    return std::ranges::any_of(points, [&](const auto& point) { return point.second != points.front().second; });
}

Timeline::Timeline(const Store& store, const std::vector<Snapshot>& snapshots) : clock(clock_for(store, snapshots)) {
    Builder builder(store, *this);
    std::vector<Snapshot> in_order = snapshots;
    std::ranges::stable_sort(in_order, {}, [&](const Snapshot& snapshot) { return builder.time_of(snapshot); });
    for (const Snapshot& snapshot : in_order)
        builder.add(snapshot);
    series = builder.series();
    std::ranges::stable_sort(moments, {}, &Moment::time);
}

QString Timeline::time_text(double time, double resolution) const {
    if (clock == Clock::snapshot)
        return '#' + QString::number(time);
    if (clock == Clock::since_boot || std::abs(time) > 1e11)
        return QString::number(time, 'f', std::clamp(qCeil(-std::log10(resolution)), 0, 6)) + " s";
    const char* format = resolution < 1 ? "HH:mm:ss.zzz" : resolution < 3600 ? "HH:mm:ss" : "MM-dd HH:mm";
    return QDateTime::fromMSecsSinceEpoch(qRound64(time * 1000)).toUTC().toString(format);
}

std::vector<Snapshot> series_around(const std::vector<Snapshot>& all, SnapshotId snapshot) {
    const Snapshot& own = *std::ranges::find(all, snapshot, &Snapshot::id);
    std::vector<Snapshot> same;
    std::ranges::copy_if(all, std::back_inserter(same), [&](const Snapshot& other) {
        return other.host == own.host && (own.host || other.source == own.source);
    });
    // In whole blocks, so that a step to the next snapshot seldom needs another timeline.
    const std::ptrdiff_t block = most_snapshots / 3,
                         position = std::ranges::find(same, snapshot, &Snapshot::id) - same.begin();
    const std::ptrdiff_t first = std::clamp<std::ptrdiff_t>(
        (position / block - 1) * block, 0, std::max<std::ptrdiff_t>(0, std::ssize(same) - most_snapshots));
    return {same.begin() + first, same.begin() + std::min(first + most_snapshots, std::ssize(same))};
}

} // namespace rdmascope::ui
