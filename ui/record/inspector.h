#pragma once
// The pane under every page: one row, where it leads, and the raw records behind it.

#include "common/session.h"
#include "common/task.h"
#include "record/hop_tree.h"
#include "record/row_content.h"

class QAbstractButton;
class QLabel;
class QStackedWidget;
class QTabBar;

namespace rdmascope {
struct RowLink;
}

namespace rdmascope::ui {

class RecordView;

class Inspector : public QWidget {
public:
    explicit Inspector(Session& session);

    void show_row(SnapshotId snapshot, RowId row);
    /// Marks the row that is shown; or, if another of its table is marked, compares the two.
    void mark_or_compare();
    /// Row ids mean nothing in another store.
    void forget();

private:
    struct Mark {
        SnapshotId snapshot = 0;
        RowId row = 0;
        std::string table;
    };

    void show_tab(int tab);
    void show_links(const std::vector<RowLink>& links);
    void show_hops(const HopTables& tables);
    void update_compare_button();
    bool can_compare() const;

    Session& session_;
    QLabel *title_, *origin_;
    QAbstractButton* compare_;
    QLayout* links_;
    QTabBar* tabs_;
    QStackedWidget* panes_;
    QTreeWidget *values_, *hops_;
    RecordView* record_;

    Mark shown_, marked_;
    std::optional<RowContent> content_;
    bool prefers_values_ = false;
    Task linking_;
};

} // namespace rdmascope::ui
