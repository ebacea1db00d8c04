#pragma once
// The tree of snapshots, their tables, devices and struct types. Each branch is filled when it is first opened.

#include "common/session.h"
#include "common/task.h"

#include <QTreeWidget>

#include <map>

namespace rdmascope::ui {

class Navigator : public QTreeWidget {
public:
    explicit Navigator(Session& session);

    /// Adds and removes snapshots to match the store.
    void update_snapshots();
    void forget();
    /// Selects the item for a place, without going there.
    void reveal(const Place& place);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void fill(QTreeWidgetItem& item);
    void fill_snapshot(QTreeWidgetItem& item, SnapshotId snapshot);
    void fill_device(QTreeWidgetItem& item, const Place& place);
    void follow(const QTreeWidgetItem* item);

    Session& session_;
    std::map<std::pair<SnapshotId, QString>, Task> counting_;
    int revealed_ = -1;
};

} // namespace rdmascope::ui
