#pragma once
// The debugfs files of hfi1, mlx5 and sif. Only files named here are opened: their neighbours reach I2C buses and
// firmware memory.

#include "live/options.h"
#include "model/device.h"
#include "model/sink.h"

namespace rdmascope::live {

/// Text files are kept as `driver_files`. They are also parsed, unless `has_rings` says that memory gave the same.
void read_debugfs(const Device& device, const CaptureOptions& options, bool has_rings, Sink& sink);

} // namespace rdmascope::live
