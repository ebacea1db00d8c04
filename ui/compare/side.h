#pragma once
// One side of a comparison: a row's values or one of its records, with what differs from the other side marked.

#include "diff/diff.h"
#include "record/row_content.h"

#include <QWidget>

class QLabel;
class QStackedWidget;

namespace rdmascope::ui {

class RecordView;

class CompareSide : public QWidget {
public:
    explicit CompareSide(const QString& name);

    /// Shows the record or the values that `change` is in, and selects its field. Either row may be absent.
    void show_change(const QString& title, const RowContent* row, const RowContent* other, const Change& change,
                     Radix radix);

private:
    QLabel *title_, *absent_;
    QStackedWidget* panes_;
    QTreeWidget* values_;
    RecordView* record_;
};

} // namespace rdmascope::ui
