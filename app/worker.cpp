#include "worker.h"

#include "cli/terminal.h"
#include "import.h"

#include <fmt/core.h>

#include <climits>
#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace rdmascope {
namespace {

/// A worker's exit status. 1 is left to the sanitizers.
enum Ending : std::uint8_t { returned = 0, bad_input = 2, unknown_input, out_of_memory, cancelled, our_bug, gave_up };

std::pair<Ending, std::string> ending_of(const std::function<std::string()>& work) {
    try {
        return {returned, work()};
    } catch (const UnknownInput& error) {
        return {unknown_input, error.what()};
    } catch (const Error& error) {
        return {bad_input, error.what()};
    } catch (const Cancelled&) {
        return {cancelled, {}};
    } catch (const std::bad_alloc&) {
        return {out_of_memory, {}};
    } catch (const std::logic_error& error) {
        return {our_bug, error.what()};
    } catch (const std::exception& error) {
        return {gave_up, error.what()};
    }
}

void apply_limits(const Worker::Limits& limits) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    const rlim_t bytes = std::min<rlim_t>(limits.megabytes, RLIM_INFINITY >> 20) << 20;
    const rlimit memory{bytes, bytes};
    if (limits.megabytes != 0)
        setrlimit(RLIMIT_DATA, &memory);
    alarm(std::min<std::uint64_t>(limits.seconds, INT32_MAX));
}

std::string why_ended(int status, const Worker::Limits& limits) {
    if (WIFEXITED(status) && WEXITSTATUS(status) == out_of_memory)
        return limits.megabytes != 0
                   ? fmt::format("it needs more than {} MB of memory; raise --memory", limits.megabytes)
                   : "it needs more memory than there is";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return fmt::format("not done after {} s; raise --timeout", limits.seconds);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return "the process that read it was killed, perhaps for lack of memory";
    return fmt::format("the process that read it crashed ({}), so nothing of it was stored. It is probably damaged; "
                       "if it is not, please report this.",
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                           : fmt::format("status {}", WEXITSTATUS(status)));
}

} // namespace

Worker::Worker(std::string input, const std::function<std::string()>& work, Limits limits)
    : input_(std::move(input)), limits_(limits) {
    std::signal(SIGCHLD, SIG_DFL); // If our parent left it ignored, no status could be waited for.
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ < 0)
        throw Failure(fmt::format("cannot start a process to read {}: {}", input_, std::strerror(errno)));
    if (pid_ != 0) {
        answer_.close_writing();
        return;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    apply_limits(limits_);
    const auto [ending, text] = ending_of(work);
    show_progress({}, 0, 0);
    // No more than a pipe holds unread. `_exit`, since the destructors and buffers that it inherited are the parent's.
    std::ignore = write(answer_.writing(), text.data(), std::min<std::size_t>(text.size(), PIPE_BUF));
    _exit(ending);
}

Worker::~Worker() {
    if (pid_ > 0) {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
    }
}

std::string Worker::result() {
    int status = 0;
    // Ctrl-C reaches the worker too, but a signal to this process alone does not.
    do {
        if (stop_requested())
            kill(pid_, SIGTERM);
    } while (waitpid(pid_, &status, 0) < 0 && errno == EINTR);
    pid_ = 0;
    std::string text(PIPE_BUF, '\0');
    text.resize(std::max<ssize_t>(0, read(answer_.reading(), text.data(), text.size())));
    switch (WIFEXITED(status) ? WEXITSTATUS(status) : stop_requested() ? cancelled : -1) {
    case returned:
        return text;
    case bad_input:
        throw Error(ProblemKind::malformed, text);
    case unknown_input:
        throw UnknownInput(text);
    case cancelled:
        throw Cancelled();
    case our_bug:
        throw std::logic_error(fmt::format("{}: {}", input_, text));
    case gave_up:
        throw Failure(text);
    default:
        throw Error(ProblemKind::malformed, fmt::format("{}: {}", input_, why_ended(status, limits_)));
    }
}

} // namespace rdmascope
