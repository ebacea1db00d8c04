#pragma once
// The three kinds of frame that a snapshot gives.

#include "export/frame.h"
#include "export/notes.h"
#include "export/scope.h"

namespace rdmascope {

/// One snapshot on its way into a capture file.
struct FrameJob {
    const Store& store;
    const Scope& scope;
    const ExportOptions& options;
    const Snapshot& snapshot;
    Notes& notes;
    /// False if the frame was left out.
    std::function<bool(const Frame&)> add;
    /// False for something that a stream has sent from the previous snapshot.
    std::function<bool(const std::string& identity)> is_new;

    /// When the snapshot was taken, or 0.
    double time() const;
    /// "node01 rxe0 rebuilt"
    std::string interface(const Text& device, std::string_view kind) const;
};

/// The `packets` view: those that a host still holds, and those from capture files.
void add_stored_packets(const FrameJob& job);

/// The packets that send requests stand for, and the NAKs that error completions imply.
void add_rebuilt_packets(const FrameJob& job);

/// The raw structs behind the rows.
void add_record_frames(const FrameJob& job);

} // namespace rdmascope
