#include "base/text.h"
#include "time/plot.h"
#include "ui/support/fixture.h"

#include <QComboBox>

namespace rdmascope::testing {

TEST_CASE_METHOD(OpenScene, "state changes, log lines and trace events share one clock") {
    click("Time");
    CHECK(column("Moments", "Time") == Texts{"11:59:50.000", "12:00:04.500", "12:00:06.250", "by 12:00:10.000",
                                             "by 12:00:10.000", "by 12:00:10.000"});
    CHECK(column("Moments", "What happened") == Texts{"rxe0: added", markup_name, "cq_poll ", "rxe0 QP 17: RTS → ERR",
                                                      "rxe0 QP 20: new, in RTS", "rxe0 QP 19: no longer listed"});

    auto& plot = find<ui::Plot>("Plot");
    const double start = parse_utc("2026-01-31T12:00:00Z").value();
    const auto point = [&](double seconds, double y) { return QPointF(plot.x_of(start + seconds), y).toPoint(); };
    click(plot, point(4.5, plot.lane_rect(ui::Lane::log).center().y()));
    CHECK(current("Moments").starts_with("12:00:04.500|#2|log"));
    press("F8");
    CHECK_THAT(current("Moments"), ContainsSubstring("RTS → ERR"));

    click(plot, point(1, 40));
    CHECK(window().place().snapshot == 1);
    press("Right");
    CHECK(window().place().snapshot == 2);

    CHECK_THAT(hover(plot, point(10, 40)), ContainsSubstring("CQ 3 pending<br>2 at"));
    for (const char* unwanted : {"rxe0 CQ 3 pending", "rxe0 QP 17 outstanding sends"})
        click_item("Series", unwanted);
    CHECK_THAT(hover(plot, point(10, 40)), ContainsSubstring("sent_pkts<br>150") && ContainsSubstring("5 a second"));

    double_click_item("Moments", "rxe0 QP 17: RTS → ERR");
    CHECK(text("Queue") == "QP 17 on rxe0");
}

TEST_CASE_METHOD(OpenScene, "the console reads, refuses to write, and can be cancelled") {
    const auto run = [&](const QString& sql) {
        press("Ctrl+A");
        type(sql);
        press("Ctrl+Return");
    };
    press("Ctrl+4");
    run("select qpn from qps where state = 'RTS'");
    CHECK(column("Results", "qpn") == Texts{"18", "20"});
    click("Only this snapshot");
    click("Run");
    CHECK(column("Results", "qpn") == Texts{"17", "18", "19", "18", "20"});

    click("Query");
    run("delete from snapshots");
    CHECK_THAT(text("Outcome"), ContainsSubstring("only statements that read"));
    run("select count(*) as n from ");
    click_item("Schema", "snapshots");
    press("Return");
    press("Ctrl+Return");
    CHECK(column("Results", "n") == Texts{"2"});

    settles = false;
    run("with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n");
    CHECK(text("Outcome") == "Running…");
    settles = true;
    click("Cancel");
    CHECK(text("Outcome") == "Cancelled.");
}

TEST_CASE_METHOD(OpenScene, "every example query finds something in the scene") {
    click("SQL");
    auto& examples = find<QComboBox>("Examples");
    for (int i = 0; i < examples.count(); ++i) {
        examples.setFocus();
        press("Down");
        INFO(examples.currentText().toStdString() << ": " << text("Outcome"));
        CHECK(examples.currentIndex() == i);
        CHECK(find<ui::GridView>("Results").row_count() > 0);
    }
}

} // namespace rdmascope::testing
