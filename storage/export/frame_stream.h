#pragma once
// A pcap or pcapng file that snapshots are added to, one after another.

#include "export/frame_sources.h"

#include <unordered_set>

namespace rdmascope {

class FrameStream {
public:
    /// With `only_changes`, what the previous snapshot had already is not written again.
    FrameStream(const std::string& path, ExportOptions options, bool only_changes = false);

    /// Writes and flushes the frames of these snapshots.
    void add(const Store& store, const Scope& scope);

    /// What the user must be told so far.
    ExportReport report() const { return {written_, notes_.lines()}; }
    void finish() { file_.finish(); }

private:
    void add_snapshot(const Store& store, const Scope& scope, const Snapshot& snapshot, FrameKinds kinds);
    bool add_frame(const Frame& frame);
    bool is_new(const std::string& identity);

    ExportOptions options_;
    bool only_changes_;
    OutputFile file_;
    std::unique_ptr<FrameWriter> writer_;
    Notes notes_;
    std::uint64_t written_ = 0;
    std::unordered_set<std::size_t> seen_before_, seen_now_;
};

} // namespace rdmascope
