#include "batch/drafts.h"
#include "batch/fault_groups.h"
#include "cli/terminal.h"
#include "commands/commands.h"
#include "query/wording.h"
#include "snapshot_adder.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace rdmascope {
namespace {

using batch::InputFile;

constexpr std::uint64_t default_seconds = 900;
constexpr std::uint64_t default_megabytes = 4096;

class BatchCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return with_import_arguments(
            {{"DIR", &folder_, "A folder with dumps, logs and archives, at any depth", "", true},
             {"-o,--output", &output_, "The store to add to; inputs that it has already are skipped", "STORE", true},
             {"-j,--jobs", &jobs_, "Inputs to decode at once; one for each core unless told", "N"},
             {"--shard", &shard_, "Take only the Ith of N parts of the inputs", "I/N"},
             {"--timeout", &seconds_, "Give up on an input after this long; 900 unless told, 0 for never", "SECONDS"},
             {"--memory", &megabytes_, "Give up on an input that needs more; 4096 unless told, 0 for no limit", "MB"},
             {"--json", &json_, "The summary as one JSON object for each input and fault"}},
            options_);
    }

    int run() override {
        batch::Found found = batch::find_inputs(folder_, batch::Shard::parse(shard_));
        std::erase_if(found.inputs, [&](const InputFile& input) { return is_own_file(input.path); });
        for (const std::string& message : found.unreadable)
            warn(message);
        std::erase_if(found.stores, [&](const std::string& store) { return is_own_file(store); });
        if (!found.stores.empty())
            warn(fmt::format("passed over {}, such as {}; `rdmascope merge` joins stores",
                             count_of(found.stores.size(), "store"), found.stores.front()));
        StoreWriter writer(output_);
        writer.commit(); // A shard with nothing to do still leaves a store to merge.
        add_together(writer, terminal_progress(),
                     [&](SnapshotAdder& adder) { decode_the_rest(writer, adder, found.inputs); });
        const bool has_failures = summarise(writer.store(), found.inputs);
        return has_failures || !found.unreadable.empty() ? exit_status::found : exit_status::done;
    }

private:
    bool is_own_file(const std::string& path) const {
        std::error_code ignored;
        return std::ranges::any_of(std::array{"", "-wal", "-shm", "-journal"}, [&](const char* ending) {
            return std::filesystem::equivalent(path, output_ + ending, ignored);
        });
    }

    /// An input that failed is tried again, since the options or the disk may have changed.
    void decode_the_rest(StoreWriter& writer, SnapshotAdder& adder, std::vector<InputFile> inputs) {
        const std::map<Text, Snapshot> earlier = batch::by_fingerprint(writer.store());
        done_before_ = std::erase_if(inputs, [&](const InputFile& input) {
            const auto snapshot = earlier.find(input.fingerprint);
            return snapshot != earlier.end() && !batch::has_failed(writer.store(), snapshot->second);
        });
        std::map<std::string, SnapshotId> failed_by_path;
        for (const auto& [fingerprint, snapshot] : earlier)
            if (batch::has_failed(writer.store(), snapshot))
                failed_by_path[snapshot.note.value_or(snapshot.source)] = snapshot.id;
        const std::size_t total = inputs.size();
        const batch::Limits limits{std::max<std::uint64_t>(jobs_.value_or(batch::usable_cores()), 1),
                                   {seconds_.value_or(default_seconds), megabytes_.value_or(default_megabytes)}};
        const auto progress = [&](std::size_t done) {
            show_progress(fmt::format("{} of {} files", done, total), done, total);
        };
        batch::Drafts drafts({std::move(inputs), options_, limits, output_ + ".batch-work"});
        while (const std::optional<batch::Draft> draft = drafts.next(progress)) {
            for (const InputFile& input : draft->inputs) {
                if (const auto failed = earlier.find(input.fingerprint); failed != earlier.end())
                    writer.remove_snapshot(failed->second.id);
                else if (const auto mended = failed_by_path.find(input.real_path); mended != failed_by_path.end())
                    writer.remove_snapshot(mended->second);
            }
            if (draft->has_snapshots)
                adder.append(draft->store);
            adder.finish({});
            std::filesystem::remove(draft->store);
        }
    }

    /// Returns whether any input failed.
    bool summarise(const Store& store, const std::vector<InputFile>& inputs) const {
        const std::map<Text, Snapshot> stored = batch::by_fingerprint(store);
        std::vector<Snapshot> snapshots;
        for (const InputFile& input : inputs)
            if (const auto snapshot = stored.find(input.fingerprint); snapshot != stored.end())
                snapshots.push_back(snapshot->second);
        const std::size_t failed =
            std::ranges::count_if(snapshots, [&](const Snapshot& one) { return batch::has_failed(store, one); });
        if (!json_)
            print_line(paint(fmt::format("{}: {} decoded, {} done before, {} failed, {} of no known kind", output_,
                                         snapshots.size() - failed - done_before_, done_before_, failed,
                                         inputs.size() - snapshots.size())));
        batch::print_summary(store, snapshots, json_);
        return failed > 0;
    }

    std::string folder_;
    std::string output_;
    std::string shard_ = "1/1";
    Number jobs_, seconds_, megabytes_;
    bool json_ = false;
    ImportOptions options_;
    std::size_t done_before_ = 0;
};

} // namespace

CommandInfo batch_command() {
    return {"batch", "Decode every dump, log and archive under a folder, and group them by fault",
            "rdmascope batch /var/crash -o all.rdmascope\n"
            "rdmascope batch /shared/crashes --shard 3/16 -o part-3.rdmascope",
            make_command<BatchCommand>};
}

} // namespace rdmascope
