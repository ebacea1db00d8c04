#include "cli/terminal.h"
#include "commands/commands.h"
#include "wiring.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace rdmascope {
namespace {

class MergeCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"STORE", &inputs_, "Stores, or STORE#N for one snapshot", "", true},
                {"-o,--output", &output_, "The store to add to; made if it does not exist", "STORE", true},
                {"--json", &json_, "Print the counts as JSON"}};
    }

    int run() override {
        StoreWriter writer(output_);
        std::set<Text> present;
        for (const Snapshot& snapshot : writer.store().snapshots())
            present.insert(snapshot.fingerprint);
        std::int64_t added = 0;
        std::int64_t skipped = 0;
        for (const std::string& input : inputs_) {
            const OpenedInput opened(input, {});
            for (const Snapshot& snapshot : opened.store().snapshots()) {
                if (!std::ranges::binary_search(opened.snapshots(), snapshot.id))
                    continue;
                const bool is_new = present.insert(snapshot.fingerprint).second || !snapshot.fingerprint;
                if (is_new)
                    copy_snapshot(writer, terminal_progress(), opened.store(), snapshot.id);
                ++(is_new ? added : skipped);
            }
        }
        if (json_)
            print_line(to_json({{"added", added}, {"skipped", skipped}}));
        else
            print_line(paint(fmt::format("{}: {} {} added{}", output_, added, added == 1 ? "snapshot" : "snapshots",
                                         skipped > 0 ? fmt::format(", {} there already", skipped) : "")));
        return exit_status::done;
    }

private:
    std::vector<std::string> inputs_;
    std::string output_;
    bool json_ = false;
};

} // namespace

CommandInfo merge_command() {
    return {"merge", "Join stores, and check their hosts against each other",
            "rdmascope merge node*.rdmascope -o job.rdmascope\nrdmascope merge series.rdmascope#7 -o one.rdmascope",
            make_command<MergeCommand>};
}

} // namespace rdmascope
