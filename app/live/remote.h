#pragma once
// Snapshots taken by another rdmascope: on another machine through the user's own ssh, or here as root.
// It writes each as a small store: a line "rdmascope-snapshot SIZE", then that many bytes. "rdmascope-failure SIZE"
// brings the reason why it gave up. Other lines, such as a login script's, are passed over.

#include "live/series.h"

namespace rdmascope {

/// `program` is shell text for the host, so that it can be "sudo rdmascope".
std::unique_ptr<SnapshotSource> over_ssh(const std::string& host, const std::string& program,
                                         const CaptureOptions& options, Pace pace);

/// This machine, through a command such as {"pkexec", "/usr/bin/rdmascope"}, to which the arguments are added.
std::unique_ptr<SnapshotSource> from_program(std::vector<std::string> command, const CaptureOptions& options,
                                             Pace pace);

/// The other end: writes to standard output until the series ends or nobody listens. False if it sent a failure.
bool stream_snapshots(const CaptureOptions& options, Pace pace, const Progress& progress);

} // namespace rdmascope
