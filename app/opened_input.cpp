#include "opened_input.h"

#include "base/text.h"
#include "cli/terminal.h"
#include "temporary_folder.h"

#include <fmt/core.h>
#include <unistd.h>

namespace rdmascope {
namespace {

/// Splits "STORE#N", unless a file has that very name.
std::pair<std::string, Number> split_snapshot_number(const std::string& argument) {
    const std::size_t mark = argument.rfind('#');
    if (mark == std::string::npos || access(argument.c_str(), F_OK) == 0)
        return {argument, std::nullopt};
    const Number number = parse_number(argument.substr(mark + 1));
    return {number ? argument.substr(0, mark) : argument, number};
}

} // namespace

OpenedInput::OpenedInput(const std::string& argument, const ImportOptions& options, Number picked) {
    const auto [path, suffix] = split_snapshot_number(argument);
    if (suffix && picked && suffix != picked)
        throw Failure(fmt::format("{} names another snapshot than {}", argument, *picked));
    const Number number = suffix ? suffix : picked;
    if (Store::is_store(path)) {
        store_.emplace(path);
    } else {
        const TemporaryFolder scratch;
        const std::string file = scratch.file("input.rdmascope");
        {
            StoreWriter writer(file);
            record_snapshot(writer, terminal_progress(),
                            [&, &path = path](Sink& sink) { import_path(path, options, sink); });
        }
        // The open file outlives its folder, so nothing is left behind if a closed pipe or Ctrl-C ends the program.
        store_.emplace(file);
        release_stop_signals();
        warn_of_problems(*store_, 1);
    }
    for (const Snapshot& snapshot : store_->snapshots())
        if (!number || static_cast<SnapshotId>(*number) == snapshot.id)
            snapshots_.push_back(snapshot.id);
    if (snapshots_.empty() && number)
        throw Failure(
            fmt::format("{} has no snapshot {}; `rdmascope list {} snapshots` shows them", path, *number, path));
    if (snapshots_.empty())
        throw Failure(fmt::format("{} has no snapshots", path));
}

} // namespace rdmascope
