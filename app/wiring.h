#pragma once
// Where capture meets storage: importing into a store, and reading any input as if it were one.

#include "cli/command.h"
#include "import.h"
#include "store/writer.h"

namespace rdmascope {

/// Called often during long work; it may throw Cancelled.
using Progress = std::function<void(std::string_view stage, std::uint64_t done, std::uint64_t total)>;

/// Draws on standard error, and cancels on Ctrl-C.
Progress terminal_progress();

/// Adds what `source` hands to its sink as one snapshot, runs the checks on it and commits.
SnapshotId record_snapshot(StoreWriter& writer, const Progress& progress, const std::function<void(Sink&)>& source);

/// Adds a snapshot of another store. Its findings are worked out anew, since they name rows and other snapshots.
SnapshotId copy_snapshot(StoreWriter& writer, const Progress& progress, const Store& from, SnapshotId snapshot);

bool has_rdma_content(const Store& store, SnapshotId snapshot);

/// Prints a snapshot's problems as warnings, repeats counted, and says so if it has no RDMA content.
void warn_of_problems(const Store& store, SnapshotId snapshot);

/// `--types` and `--as`, after a command's own arguments.
std::vector<Argument> with_import_arguments(std::vector<Argument> own, ImportOptions& options);

/// A private folder that goes when this does.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();
    std::string file(std::string_view name) const;

private:
    std::string path_;
};

/// A store, `STORE#N`, or any importable input, which goes into a temporary store.
class OpenedInput {
public:
    /// Warns of a fresh import's problems on standard error.
    OpenedInput(const std::string& argument, const ImportOptions& options);

    const Store& store() const { return *store_; }
    /// The snapshot that `#N` picked, or all of them.
    const std::vector<SnapshotId>& snapshots() const { return snapshots_; }
    /// The snapshot that `#N` picked, or the last.
    SnapshotId snapshot() const { return snapshots_.back(); }

private:
    std::optional<Store> store_;
    std::vector<SnapshotId> snapshots_;
};

} // namespace rdmascope
