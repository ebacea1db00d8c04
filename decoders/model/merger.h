#pragma once
// Several sources often describe one object: netlink, sysfs and memory; a listing and a raw context.
// A Merger makes one row of them. The first source to give a column wins.

#include "model/sink.h"

#include <unordered_map>

namespace rdmascope {

class Merger : public Sink {
public:
    explicit Merger(Sink& next) : next_(next) {}

    SnapshotInfo& snapshot() override { return next_.snapshot(); }
    void progress(std::string_view stage, std::uint64_t done, std::uint64_t total) override {
        next_.progress(stage, done, total);
    }

    /// Holds back objects that have a device and an id. Ring entries, log lines and the like pass straight through.
    void add(const Row& row) override;

    /// What is held back so far of the object that `row` describes, if anything.
    const Row* find(const Row& row) const;

    /// Hands on what was held back, in the order first seen.
    void flush();

private:
    Sink& next_;
    std::vector<std::unique_ptr<Row>> rows_;
    std::unordered_map<std::string, Row*> by_identity_;
};

} // namespace rdmascope
