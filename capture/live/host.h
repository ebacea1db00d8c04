#pragma once
// This machine, as a source of snapshots. Several sources describe each object, and are merged into one row.
// A source that is unavailable costs only its own part, and leaves one `problems` row that says how to get it.

#include "live/options.h"
#include "model/sink.h"

namespace rdmascope {

class LiveHost {
public:
    /// Starts tracing, if asked to. Throws a Failure if there is no RDMA device, or none of the name asked for.
    explicit LiveHost(CaptureOptions options);
    ~LiveHost();

    /// The first snapshot has the kernel's whole log, and each later one what is new.
    void take_snapshot(Sink& sink);

private:
    class Sources;
    std::unique_ptr<Sources> sources_;
};

} // namespace rdmascope
