#include "model/background_sink.h"

#include "model/columns.h"

#include <utility>

namespace rdmascope {

SnapshotInfo& BackgroundSink::snapshot() {
    wait();
    return next_.snapshot();
}

void BackgroundSink::add(const Row& row) {
    constexpr std::size_t rows_at_once = 512;
    fill_gaps(*rows_.emplace_back(row.table().make()), row);
    if (rows_.size() == rows_at_once)
        hand_on();
}

void BackgroundSink::flush() {
    hand_on();
    wait();
}

void BackgroundSink::hand_on() {
    wait();
    storing_ = std::async([&next = next_, rows = std::exchange(rows_, {})] {
        for (const auto& row : rows)
            next.add(*row);
    });
}

void BackgroundSink::wait() {
    if (storing_.valid())
        storing_.get();
}

} // namespace rdmascope
