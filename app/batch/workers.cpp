#include "batch/workers.h"

#include "batch/fault_groups.h"
#include "cli/terminal.h"
#include "store/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <list>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rdmascope::batch {
namespace {

using Clock = std::chrono::steady_clock;
using Group = std::vector<std::size_t>; ///< Of inputs, by their numbers.

constexpr std::uintmax_t largest_shared = 1 << 20; ///< Bytes of all inputs in a group.
constexpr std::size_t most_in_group = 64;

/// Taking in a draft has a cost of its own, and rows are shared only within one. So a small one may grow for a while.
constexpr std::uintmax_t small_draft = 16 << 20;
constexpr std::chrono::seconds shortest_wait{1}, wait_of_small_draft{10};

/// A worker answers with one of these for each of its inputs.
constexpr char was_stored = 's', was_unknown = 'u', was_not_read = '-';

/// A worker that was killed as it ended may have stored more than it told of.
void drop_untold(StoreWriter& writer, std::size_t told) {
    for (std::vector<Snapshot> stored = writer.store().snapshots(); stored.size() > told; stored.pop_back())
        writer.remove_snapshot(stored.back().id);
}

void add_failure(StoreWriter& writer, const InputFile& input, std::string_view reason) {
    const std::string named = input.path + ": ";
    writer.add_snapshot([&](Sink& sink) {
        sink.snapshot().source = input.path;
        sink.snapshot().kind = failed_kind;
        sink.snapshot().fingerprint = input.fingerprint;
        sink.snapshot().note = input.real_path;
        sink.problem(ProblemKind::malformed, input.path,
                     std::string(reason.substr(reason.starts_with(named) ? named.size() : 0)));
    });
}

std::deque<Group> groups_of(const Plan& plan) {
    const std::size_t group_size = std::min<std::size_t>(most_in_group, plan.inputs.size() / 2 / plan.limits.jobs);
    std::deque<Group> groups;
    std::uintmax_t bytes = 0;
    for (std::size_t input = 0; input < plan.inputs.size(); ++input) {
        std::error_code unknown; // The size is then the largest number.
        const std::uintmax_t size =
            std::min(std::filesystem::file_size(plan.inputs[input].path, unknown), largest_shared + 1);
        bytes += size;
        if (groups.empty() || bytes > largest_shared || groups.back().size() >= group_size) {
            groups.emplace_back();
            bytes = size;
        }
        groups.back().push_back(input);
    }
    return groups;
}

std::string decode(const Plan& plan, const Group& group, std::size_t draft) {
    release_stop_signals();
    StoreWriter writer(plan.draft_path(draft), StoreWriter::Use::draft);
    std::string marks;
    for (const std::size_t input : group) {
        try {
            writer.add_snapshot([&](Sink& sink) {
                import_path(plan.inputs[input].path, plan.options, sink);
                sink.snapshot().fingerprint = plan.inputs[input].fingerprint;
            });
            marks += was_stored;
        } catch (const UnknownInput&) {
            marks += was_unknown;
        } catch (const Error&) {
            if (group.size() == 1)
                throw;
            marks += was_not_read;
        }
    }
    writer.commit();
    return marks;
}

class Workers {
public:
    Workers(const Plan& plan, const std::function<void(const News&)>& tell)
        : plan_(plan), tell_(tell), waiting_(groups_of(plan)) {}

    void run() {
        try {
            for (;; wait_for_one()) {
                if (stop_requested())
                    stop();
                hand_over();
                start_more();
                if (cores_.empty())
                    return;
            }
        } catch (const Failure&) {
            for (Core& core : cores_)
                core.worker.reset();
            waiting_.clear();
            hand_over();
            throw;
        }
    }

private:
    struct Core {
        std::size_t draft = 0;
        std::size_t snapshots = 0;
        Clock::time_point start = Clock::now();
        bool is_full = false;
        Group group;
        std::optional<Worker> worker;
    };

    bool is_due(const Core& core) const {
        std::error_code unknown;
        const bool is_small = std::filesystem::file_size(plan_.draft_path(core.draft), unknown) < small_draft;
        // Checking takes longer as the store grows, so drafts are handed over ever less often.
        return Clock::now() - core.start >
               std::max<Clock::duration>(is_small ? wait_of_small_draft : shortest_wait, (core.start - start_) / 4);
    }

    void hand_over() {
        cores_.remove_if([&](const Core& core) {
            const bool is_ready = !core.worker && (waiting_.empty() || core.is_full || is_due(core));
            if (is_ready)
                tell_({News::Kind::draft_ready, core.draft});
            return is_ready;
        });
    }

    void start_more() {
        for (; !waiting_.empty(); waiting_.pop_front()) {
            auto core = std::ranges::find_if(cores_, [](const Core& one) { return !one.worker; });
            if (core == cores_.end() && cores_.size() >= plan_.limits.jobs)
                return;
            if (core == cores_.end()) {
                core = cores_.emplace(cores_.end());
                core->draft = drafts_begun_++;
            }
            core->group = waiting_.front();
            const auto work = [&] { return decode(plan_, core->group, core->draft); };
            core->worker.emplace(plan_.inputs[core->group.front()].path, work, plan_.limits.each);
        }
    }

    void take_outcome(Core& core) {
        std::string marks(core.group.size(), was_not_read);
        try {
            marks = core.worker->result();
        } catch (const std::exception& error) {
            StoreWriter writer(plan_.draft_path(core.draft), StoreWriter::Use::draft);
            drop_untold(writer, core.snapshots);
            // A lack of room may be the doing of the inputs before, so it counts only in an empty draft.
            core.is_full = core.snapshots > 0 && dynamic_cast<const Failure*>(&error) != nullptr;
            // Ctrl-C reaches the workers too, which is no fault of their inputs.
            if (core.group.size() == 1 && !core.is_full && !stop_requested()) {
                add_failure(writer, plan_.inputs[core.group.front()], error.what());
                marks = was_stored;
            }
            writer.commit();
        }
        core.worker.reset();
        for (std::size_t i = 0; i < core.group.size(); ++i) {
            if (marks.at(i) == was_not_read) {
                waiting_.push_front({core.group[i]});
                continue;
            }
            const bool is_stored = marks[i] == was_stored;
            core.snapshots += is_stored ? 1 : 0;
            tell_({is_stored ? News::Kind::input_stored : News::Kind::input_unknown, core.draft, core.group[i]});
        }
    }

    void wait_for_one() {
        siginfo_t child{};
        if (waitid(P_ALL, 0, &child, WEXITED | WNOWAIT) != 0 && errno != EINTR)
            throw Failure("the workers have vanished");
        for (Core& core : cores_)
            if (core.worker && core.worker->pid() == child.si_pid)
                take_outcome(core);
    }

    void stop() {
        for (Core& core : cores_)
            if (core.worker)
                take_outcome(core);
        waiting_.clear();
    }

    const Plan& plan_;
    const std::function<void(const News&)>& tell_;
    std::deque<Group> waiting_;
    Clock::time_point start_ = Clock::now();
    std::size_t drafts_begun_ = 0;
    std::list<Core> cores_;
};

} // namespace

std::string Plan::draft_path(std::size_t draft) const {
    return fmt::format("{}/{}.rdmascope", folder, draft);
}

void run_workers(const Plan& plan, const std::function<void(const News&)>& tell) {
    Workers(plan, tell).run();
}

std::uint64_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

} // namespace rdmascope::batch
