#include "diff/diff.h"
#include "model/device.h"
#include "model/queue_pair.h"
#include "store/writer.h"
#include "support/catch.h"
#include "support/scratch.h"

#include <algorithm>
#include <random>
#include <set>

using namespace rdmascope;
using namespace rdmascope::testing;

namespace {

QueuePair queue_pair(const char* device, std::uint64_t qpn, const char* state, std::uint64_t port = 1) {
    QueuePair row;
    row.device = device;
    row.qpn = qpn;
    row.port = port;
    row.state = state;
    return row;
}

class Snapshots {
public:
    template <class RowType>
    SnapshotId add(const std::vector<RowType>& rows, const char* time = "2026-01-01T00:00:00Z") {
        return writer_.add_snapshot([&](Sink& sink) {
            sink.snapshot().taken_at = time;
            for (const RowType& row : rows)
                sink.add(row);
        });
    }

    std::vector<Change> diff(SnapshotId before, SnapshotId after, const DiffOptions& options = {}) const {
        std::vector<Change> changes;
        diff_snapshots({writer_.store(), before}, {writer_.store(), after}, options,
                       [&](const Change& change) { changes.push_back(change); });
        return changes;
    }

private:
    Scratch scratch_;
    StoreWriter writer_{scratch_.path("a.rdmascope")};
};

std::set<std::string> lines_of(const std::vector<Change>& changes) {
    std::set<std::string> lines;
    for (const Change& change : changes)
        lines.insert(change_name(change.change) + (' ' + object_label(change)) +
                     (change.field.empty() ? "" : ' ' + change.field + ' ' + to_text(change.before) + '>') +
                     to_text(change.after));
    return lines;
}

} // namespace

TEST_CASE("objects pair by device and number, and QP 1 by port too") {
    Snapshots snapshots;
    const SnapshotId before =
        snapshots.add<QueuePair>({queue_pair("a", 17, "RTS"), queue_pair("b", 17, "RTS"), queue_pair("a", 1, "RTS", 1),
                                  queue_pair("a", 1, "RTS", 2), queue_pair("a", 20, "RTS", 1)});
    const SnapshotId after = snapshots.add<QueuePair>({queue_pair("a", 1, "ERR", 2), queue_pair("a", 1, "RTS", 1),
                                                       queue_pair("b", 17, "ERR"), queue_pair("b", 18, "INIT"),
                                                       queue_pair("a", 20, "RTS", 2)});
    CHECK(lines_of(snapshots.diff(before, after)) ==
          std::set<std::string>{"changed a qp 1 port 2 state RTS>ERR", "changed b qp 17 state RTS>ERR", "added b qp 18",
                                "removed a qp 17", "changed a qp 20 port 1>2"});
}

TEST_CASE("counters change by a delta and a rate, and can be hidden") {
    Snapshots snapshots;
    Counter counter;
    counter.device = "a";
    counter.name = "sent_pkts";
    counter.value = 100;
    const SnapshotId before = snapshots.add<Counter>({counter});
    counter.value = 150;
    const SnapshotId after = snapshots.add<Counter>({counter}, "2026-01-01T00:00:10Z");
    const std::vector<Change> changes = snapshots.diff(before, after);
    REQUIRE(changes.size() == 1);
    CHECK(changes[0].delta == 50.0);
    CHECK(changes[0].rate == 5.0);
    CHECK(snapshots.diff(before, after, {.hide_moving = true}).empty());
}

TEST_CASE("a diff read backwards is the diff the other way") {
    std::mt19937 random(GENERATE(1, 2, 3, 4, 5, 6, 7, 8));
    const auto some_queue_pairs = [&] {
        std::vector<QueuePair> rows;
        for (std::uint64_t qpn = 0; qpn < 60; ++qpn) {
            QueuePair row = queue_pair(random() % 8 != 0 ? "a" : "b", qpn, random() % 3 != 0 ? "RTS" : "ERR");
            if (random() % 2 == 0)
                row.dest_qpn = random() % 3;
            if (random() % 5 != 0)
                rows.push_back(row);
        }
        std::shuffle(rows.begin(), rows.end(), random);
        return rows;
    };
    Snapshots snapshots;
    std::vector<QueuePair> rows = some_queue_pairs();
    const SnapshotId first = snapshots.add(rows);
    const SnapshotId second = snapshots.add(some_queue_pairs());
    std::vector<Change> backwards = snapshots.diff(second, first);
    for (Change& change : backwards) {
        std::swap(change.before, change.after);
        if (change.change != ChangeKind::changed)
            change.change = change.change == ChangeKind::added ? ChangeKind::removed : ChangeKind::added;
    }
    CHECK(!backwards.empty());
    CHECK(lines_of(backwards) == lines_of(snapshots.diff(first, second)));

    std::shuffle(rows.begin(), rows.end(), random);
    CHECK(snapshots.diff(first, snapshots.add(rows)).empty());
}
