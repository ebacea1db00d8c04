#pragma once
// A snapshot at a glance: what is wrong, the QPs by state, the devices, and what the source lacked.

#include "common/session.h"
#include "common/task.h"

class QBoxLayout;

namespace rdmascope::ui {

class Sheet;

class OverviewPage : public Page {
public:
    explicit OverviewPage(Session& session);

    void show_place(const Place& place) override;
    void leave() override;

private:
    struct Summary;

    void show_summary(const Summary& summary);
    void add_findings(QBoxLayout* column, const Summary& summary);
    void add_qp_states(QBoxLayout* column, const Summary& summary);
    void add_devices(QBoxLayout* column, const Summary& summary);
    void add_gaps(QBoxLayout* column, const Summary& summary);
    QWidget* table_link(const QString& text, const std::string& table, const QString& filter = {});

    Sheet* sheet_;
    SnapshotId snapshot_ = 0;
    Task reading_;
};

} // namespace rdmascope::ui
