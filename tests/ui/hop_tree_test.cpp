#include "model/hop_entry.h"
#include "model/queue_pair.h"
#include "store/writer.h"
#include "ui/support/fixture.h"

#include <QTreeWidget>

namespace rdmascope::testing {
namespace {

/// Two tables under the root, each with two pages. The last page's address is wrong.
void add_tables(Sink& sink) {
    const auto add = [&](std::uint64_t level, Number table, Number index, std::uint64_t page, std::uint64_t address) {
        HopEntry entry;
        entry.device = "hns_0", entry.owner = "qp", entry.number = 9, entry.level = level, entry.page = page;
        entry.region = level == 0 ? Text() : "sq", entry.table_address = table, entry.entry_index = index;
        entry.points_to = level == 2 ? "page" : "table", entry.address = address;
        entry.expected = page == 3 ? 0xd000 : address, entry.ok = entry.expected == address;
        sink.add(entry);
    };
    add(0, {}, {}, 0, 0x1000);
    for (const std::uint64_t table : {0, 1}) {
        add(1, 0x1000, table, 2 * table, 0x2000 + 0x1000 * table);
        for (const std::uint64_t index : {0, 1})
            add(2, 0x2000 + 0x1000 * table, index, 2 * table + index, 0x8000 + 0x1000 * (2 * table + index));
    }
}

} // namespace

TEST_CASE("hop tables are a tree that opens at the wrong entry") {
    const Scratch scratch;
    {
        StoreWriter writer(scratch.path("hns.rdmascope"));
        writer.add_snapshot([](Sink& sink) {
            QueuePair qp;
            qp.device = "hns_0", qp.qpn = 9;
            sink.add(qp);
            add_tables(sink);
        });
        writer.commit();
    }
    Driver driver;
    driver.open(scratch.path("hns.rdmascope"));
    driver.click_item("Contents", "Queue pairs");
    driver.click_item("Rows", "hns_0");
    driver.find("Records").setFocus();
    driver.press("Right");
    CHECK(driver.current("Hop tables") == "Entry 1|sq · page 3|0xb000|the driver allocated 0xd000");
    const QTreeWidgetItem* table = driver.find<QTreeWidget>("Hop tables").currentItem()->parent();
    CHECK(table->text(2) == "0x3000");
    CHECK(table->parent()->text(0) == "Context");
    CHECK_FALSE(table->parent()->child(0)->isExpanded());

    driver.click_item("Contents", "Hop entries");
    driver.click_item("Rows", "0x9000");
    CHECK(driver.current("Hop tables") == "Entry 1|sq · page 1|0x9000|agrees");
    driver.press("F8");
    CHECK_THAT(driver.current("Rows"), ContainsSubstring("0xb000|0xd000|0"));
}

} // namespace rdmascope::testing
