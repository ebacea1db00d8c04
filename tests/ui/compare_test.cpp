#include "record/bytes_view.h"
#include "ui/support/fixture.h"

namespace rdmascope::testing {

TEST_CASE_METHOD(OpenScene, "two snapshots compare down to the bits") {
    click("Compare");
    CHECK(current("Changes") == "≠ changed|rxe0 qp 17|state|RTS|ERR|");
    CHECK(current("Values", &find("After")).starts_with("state|ERR"));
    press("F8");
    CHECK_THAT(current("Changes"), ContainsSubstring("sq_outstanding|4|1"));
    click("Next change");
    CHECK(current("Changes") == "≠ changed|rxe0 qp 17|test_qpc.qp_state|READY (3)|BROKEN (6)|");
    CHECK(current("Fields", &find("Before")).starts_with("qp_state|READY"));
    CHECK(find<ui::BytesView>("Bytes", &find("After")).highlighted()[0] == 0x0f);
    press("Shift+F8");
    CHECK_THAT(current("Changes"), ContainsSubstring("sq_outstanding"));

    click_item("Changes", "rxe0 qp 19");
    CHECK(current("Changes").starts_with("− removed"));
    CHECK_THAT(all_text(), ContainsSubstring("Not in this snapshot"));
    click_item("Changes", "150");
    CHECK_THAT(current("Changes"), ContainsSubstring("+50 · 5/s"));

    click("Hide what always moves");
    CHECK(std::ranges::count(column("Changes", "Field"), "sq_outstanding") == 0);
    CHECK(std::ranges::count(column("Changes", "Field"), "test_qpc.qp_state") == 1);
}

TEST_CASE_METHOD(OpenScene, "any two rows compare") {
    click_item("Contents", "Queue pairs");
    click_item("Rows", "writer");
    press("Ctrl+M");
    click_item("Rows", "target");
    click("Mark or compare");
    click_item("Changes", "test_qpc.timer");
    CHECK_THAT(current("Changes"), ContainsSubstring("|17|18|"));
}

TEST_CASE_METHOD(OpenScene, "comparing with another file leaves the open store as it was") {
    write_completions(path("other.rdmascope"), 4, 0);
    const std::string before = read_file(store);
    click("Compare");
    click("Other file…");
    answer_file_dialog(path("other.rdmascope"));
    CHECK(window().place().snapshot == 3);
    CHECK(window().place().earlier_snapshot == 2);
    CHECK(std::ranges::count(column("Changes", "Object"), "rxe0 qp 17") == 1);
    CHECK((read_file(store) == before));

    press("Ctrl+S");
    answer_file_dialog(path("both.rdmascope"));
    CHECK(Store(path("both.rdmascope")).snapshots().size() == 3);
    CHECK(window().windowTitle().startsWith("both.rdmascope"));
}

} // namespace rdmascope::testing
