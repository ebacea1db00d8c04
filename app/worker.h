#pragma once
// Inputs are read by libraries that a damaged one can crash. So each is read by a child process, which writes the store
// itself, and whose end costs only that input.

#include "input/file.h"

#include <functional>

#include <sys/types.h>

namespace rdmascope {

class Worker {
public:
    /// 0 is no limit.
    struct Limits {
        std::uint64_t seconds = 0;
        std::uint64_t megabytes = 0;
    };

    /// Forks, so the caller must have no other thread, and no store open that `work` opens.
    Worker(std::string input, const std::function<std::string()>& work, Limits limits);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    /// Kills it, if it was not waited for.
    ~Worker();

    pid_t pid() const { return pid_; }

    /// Waits, and returns or throws what `work` did. Any other end is an Error that names the input.
    std::string result();

private:
    std::string input_;
    Limits limits_;
    pid_t pid_ = 0;
    Pipe answer_;
};

} // namespace rdmascope
