#pragma once
// A kernel's own log, from a dump or from /dev/kmsg, as rows.

#include "model/log.h"
#include "model/sink.h"

namespace rdmascope {

LogLine kernel_log_line(std::uint64_t microseconds, std::string_view message);

/// Hands over each line, and then what the lines say about RDMA.
void add_kernel_log(const std::string& origin, std::vector<LogLine> lines, Sink& sink);

} // namespace rdmascope
