#include "snapshot_adder.h"

#include "query/completeness.h"

#include <utility>

namespace rdmascope {
namespace {

class ReportingSink : public Sink {
public:
    ReportingSink(Sink& next, const Progress& progress) : next_(next), progress_(progress) {}

    SnapshotInfo& snapshot() override { return next_.snapshot(); }
    void add(const Row& row) override { next_.add(row); }
    void progress(std::string_view stage, std::uint64_t done, std::uint64_t total) override {
        if (progress_)
            progress_(stage, done, total);
    }

private:
    Sink& next_;
    const Progress& progress_;
};

} // namespace

SnapshotId SnapshotAdder::add(const Progress& progress, const std::function<void(Sink&)>& source) {
    return unchecked_.emplace_back(writer_.add_snapshot([&](Sink& sink) {
        ReportingSink reporting(sink, progress);
        source(reporting);
    }));
}

SnapshotId SnapshotAdder::copy(const Progress& progress, const Store& from, SnapshotId snapshot) {
    return add(progress, [&](Sink& sink) {
        from.read_at_once([&] {
            replay_snapshot(from, snapshot, sink, derived_views);
            for (const Coverage& row : inferred_coverage(from, snapshot))
                sink.add(row);
        });
    });
}

void SnapshotAdder::append(const std::string& draft) {
    const std::vector<SnapshotId> added = writer_.append(draft);
    unchecked_.insert(unchecked_.end(), added.begin(), added.end());
}

void SnapshotAdder::finish(const Progress& progress) {
    const std::vector<SnapshotId> added = std::exchange(unchecked_, {});
    std::size_t done = 0;
    checker_.check(added, [&] {
        if (progress)
            progress("Checking", done++, added.size());
    });
    writer_.commit();
}

void add_together(StoreWriter& writer, const Progress& progress, const std::function<void(SnapshotAdder&)>& work) {
    SnapshotAdder adder(writer);
    try {
        work(adder);
    } catch (const std::runtime_error&) {
        if (!adder.is_finished())
            adder.finish({});
        throw;
    }
    adder.finish(progress);
    progress({}, 0, 0);
}

} // namespace rdmascope
