#pragma once
// A series of snapshots: the list of what can be plotted, the plot, and under it what happened, in order.

#include "common/grid.h"
#include "common/session.h"
#include "common/task.h"
#include "time/timeline.h"

class QLabel;
class QLineEdit;
class QTreeWidget;

namespace rdmascope::ui {

class Plot;

class TimePage : public Page {
public:
    explicit TimePage(Session& session);

    void show_place(const Place& place) override;
    void start_search() override;
    void step(int direction) override;
    void snapshots_changed() override;
    void leave() override { reading_.abandon(); }

private:
    void read_series();
    void show_timeline(Timeline timeline);
    void list_series();
    void plot_ticked();
    QString describe(const Moment& moment) const;
    Cell cell(int row, int column) const;

    QLabel* summary_;
    QLineEdit* search_;
    QTreeWidget* series_;
    Plot* plot_;
    GridView* moments_;

    std::vector<SnapshotId> snapshots_; ///< Those that `timeline_` was read from.
    std::shared_ptr<const Timeline> timeline_ = std::make_shared<Timeline>();
    std::optional<QStringList> ticked_; ///< Once the user has chosen.
    Task reading_;
};

} // namespace rdmascope::ui
