#pragma once
// Two snapshots, or two rows: the list of what differs, and under it the two sides of the current change.

#include "common/grid.h"
#include "common/session.h"
#include "common/task.h"
#include "diff/diff.h"

class QCheckBox;
class QComboBox;
class QLabel;

namespace rdmascope::ui {

class CompareSide;

class ComparePage : public Page {
public:
    /// `add_file` asks for another input, and compares it with the current snapshot.
    ComparePage(Session& session, std::function<void()> add_file);

    void show_place(const Place& place) override;
    void step(int direction) override;
    void snapshots_changed() override;
    void leave() override { diffing_.abandon(); }

private:
    struct Changes;

    void show_changes(Changes found);
    void show_change(int index);
    Cell cell(int row, int column) const;

    QComboBox *earlier_, *later_;
    QCheckBox* hide_moving_;
    QLabel* summary_;
    GridView* grid_;
    QWidget* sides_;
    CompareSide *before_, *after_;

    Place place_;
    std::vector<Change> changes_;
    Task diffing_;
};

} // namespace rdmascope::ui
