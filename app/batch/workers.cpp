#include "batch/workers.h"

#include "cli/terminal.h"
#include "store/writer.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sched.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rdmascope::batch {
namespace {

namespace fs = std::filesystem;

enum WorkerStatus : std::uint8_t { stored = 0, failed = 2, not_an_input = 3, out_of_memory = 4 };

constexpr const char* store_name = "/input.rdmascope";
constexpr const char* reason_name = "/reason";

int claim_folder(const std::string& folder) {
    mkdir(folder.c_str(), S_IRWXU);
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        throw Failure(fmt::format("cannot make {}: {}", folder, std::strerror(errno)));
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        throw Failure("another batch is writing to this store; give each its own, and merge them afterwards");
    }
    for (const auto& left_over : fs::directory_iterator(folder))
        fs::remove_all(left_over);
    return descriptor;
}

void apply(const Limits& limits) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    const rlimit memory{limits.megabytes << 20, limits.megabytes << 20};
    if (limits.megabytes != 0)
        setrlimit(RLIMIT_DATA, &memory);
    alarm(std::min<std::uint64_t>(limits.seconds, INT32_MAX));
}

} // namespace

Workers::Workers(std::vector<InputFile> inputs, const ImportOptions& options, Limits limits, std::string folder)
    : inputs_(std::move(inputs)), options_(options), limits_(limits), folder_(std::move(folder)),
      lock_(claim_folder(folder_)) {}

Workers::~Workers() {
    for (const auto& [process, input] : running_) {
        kill(process, SIGKILL);
        waitpid(process, nullptr, 0);
    }
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

std::string Workers::folder_of(std::size_t input) const {
    return fmt::format("{}/{}", folder_, input);
}

void Workers::start_more() {
    for (; started_ < inputs_.size() && running_.size() < limits_.jobs; ++started_) {
        fs::create_directory(folder_of(started_));
        const pid_t process = fork();
        if (process < 0)
            throw Failure(fmt::format("cannot start a worker: {}", std::strerror(errno)));
        if (process == 0)
            work(started_);
        running_[process] = started_;
    }
}

/// Ends with `_exit`, since the destructors and buffers that it inherited are the parent's.
void Workers::work(std::size_t input) const {
    close(lock_.descriptor());
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    release_stop_signals();
    apply(limits_);
    const InputFile& file = inputs_[input];
    try {
        StoreWriter writer(folder_of(input) + store_name);
        writer.add_snapshot([&](Sink& sink) {
            import_path(file.path, options_, sink);
            sink.snapshot().fingerprint = file.fingerprint;
        });
        writer.commit();
    } catch (const UnknownInput&) {
        _exit(not_an_input);
    } catch (const std::bad_alloc&) {
        _exit(out_of_memory);
    } catch (const std::exception& error) {
        std::ofstream(folder_of(input) + reason_name) << error.what();
        _exit(failed);
    }
    _exit(stored);
}

Decoded Workers::outcome_of(std::size_t input, int wait_status) const {
    Decoded decoded{inputs_[input]};
    const int status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -1;
    if (status == stored) {
        decoded.outcome = Decoded::Outcome::stored;
        decoded.store = folder_of(input) + store_name;
    } else if (status == not_an_input) {
        decoded.outcome = Decoded::Outcome::not_an_input;
    } else if (status == out_of_memory) {
        decoded.reason = fmt::format("it needs more than {} MB of memory; raise --memory", limits_.megabytes);
    } else if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGALRM) {
        decoded.reason = fmt::format("not done after {} s; raise --timeout", limits_.seconds);
    } else if (WIFSIGNALED(wait_status)) {
        decoded.reason = fmt::format("its worker was ended by a signal: {}", strsignal(WTERMSIG(wait_status)));
    } else {
        std::ifstream file(folder_of(input) + reason_name);
        std::getline(file, decoded.reason, '\0');
        if (decoded.reason.starts_with(decoded.input.path + ": "))
            decoded.reason.erase(0, decoded.input.path.size() + 2);
        if (decoded.reason.empty())
            decoded.reason = "its worker could not even say why it failed; the disk may be full";
    }
    return decoded;
}

std::optional<Decoded> Workers::next() {
    if (handed_out_)
        fs::remove_all(folder_of(*handed_out_));
    start_more();
    while (!running_.empty()) {
        int status = 0;
        const auto ended = running_.find(waitpid(-1, &status, 0));
        if (ended != running_.end()) {
            handed_out_ = ended->second;
            running_.erase(ended);
        } else if (errno == ECHILD) {
            throw Failure("the workers have vanished");
        } else if (!stop_requested()) {
            continue;
        }
        // Ctrl-C reaches the workers too, which is no fault of their inputs.
        if (stop_requested())
            throw Cancelled();
        start_more();
        return outcome_of(handed_out_.value_or(0), status);
    }
    return std::nullopt;
}

std::uint64_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN);
}

} // namespace rdmascope::batch
