#pragma once
// One host's snapshots on one clock: the values that can be plotted, and the things that happened.

#include "common/format.h"

namespace rdmascope::ui {

enum class Lane : std::uint8_t { state, log, trace };

struct Moment {
    double time = 0;
    bool is_placed = true; ///< If not, `time` is only that of its snapshot.
    Lane lane = Lane::state;
    Tone tone = Tone::plain;
    SnapshotId snapshot = 0;
    RowId row = 0;
    QString change; ///< "RTS → ERR". Other moments are described by their rows.
};

struct Series {
    QString name;
    bool is_counter = false;
    std::vector<std::pair<double, std::uint64_t>> points; ///< Time and value, where a snapshot has one.

    bool moves() const;
};

struct Timeline {
    /// `snapshot` counts snapshots, where their times are not known.
    enum class Clock : std::uint8_t { utc, since_boot, snapshot };

    Timeline() = default;
    /// Reads every one of the snapshots, so it is for a worker.
    Timeline(const Store& store, const std::vector<Snapshot>& snapshots);

    /// `resolution` is the smallest difference worth showing.
    QString time_text(double time, double resolution) const;

    Clock clock = Clock::snapshot;
    std::vector<std::pair<double, SnapshotId>> stops; ///< The snapshots that have a place on the clock, in time order.
    std::vector<Series> series;                       ///< Those that move come first; those always zero are left out.
    std::vector<Moment> moments;                      ///< In time order.
    bool is_cut = false;                              ///< There were more moments or points than are kept.
};

/// The snapshots of the same host as `snapshot`: the nearest few hundred.
std::vector<Snapshot> series_around(const std::vector<Snapshot>& all, SnapshotId snapshot);

} // namespace rdmascope::ui
