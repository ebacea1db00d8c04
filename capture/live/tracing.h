#pragma once
// The RDMA tracepoints, in a trace instance of our own, so that nobody else's tracing is disturbed.

#include <memory>
#include <string>

struct tracefs_instance;

namespace rdmascope::live {

class LiveFile;

class Tracing {
public:
    /// Starts tracing. Throws a `missing` Error with the reason if it cannot.
    Tracing();
    /// Removes the instance.
    ~Tracing();

    /// The events since the last call, as ftrace prints them.
    std::string take_text();

private:
    std::unique_ptr<tracefs_instance, void (*)(tracefs_instance*)> instance_;
    std::unique_ptr<LiveFile> pipe_; ///< Closed first: an instance with an open file cannot be removed.
};

} // namespace rdmascope::live
