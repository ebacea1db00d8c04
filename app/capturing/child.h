#pragma once
// A child process whose standard output we read.

#include "input/file.h"

#include <functional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace rdmascope {

class ChildProcess {
public:
    /// Runs a program from PATH, with no shell. Throws a Failure if it cannot.
    explicit ChildProcess(std::vector<std::string> command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    /// Ends it, if need be. One that runs as root takes no signal from us, and must end when its output is closed.
    ~ChildProcess();

    /// Up to `most` bytes; none at the end. `keep_waiting` may throw to stop.
    std::string read_some(std::size_t most, const std::function<void()>& keep_waiting) const;

    /// Its exit status, or 128 + the signal that ended it.
    int wait_for_status();

private:
    pid_t pid_ = 0;
    Pipe output_;
};

} // namespace rdmascope
