#include "capturing/child.h"

#include "base/error.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rdmascope {

ChildProcess::ChildProcess(std::vector<std::string> command) {
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command)
        words.push_back(word.data());
    words.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output_.writing(), STDOUT_FILENO);
    const int error = posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    output_.close_writing();
    if (error != 0)
        throw Failure(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
}

ChildProcess::~ChildProcess() {
    output_.close_reading();
    if (pid_ != 0) {
        kill(pid_, SIGTERM);
        wait_for_status();
    }
}

std::string ChildProcess::read_some(std::size_t most, const std::function<void()>& keep_waiting) const {
    constexpr std::size_t pipe_size = 65536;
    pollfd waiting{output_.reading(), POLLIN, 0};
    while (poll(&waiting, 1, 100) <= 0)
        keep_waiting();
    std::string bytes(std::min(most, pipe_size), '\0');
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(0, read(output_.reading(), bytes.data(), bytes.size()))));
    return bytes;
}

int ChildProcess::wait_for_status() {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

} // namespace rdmascope
