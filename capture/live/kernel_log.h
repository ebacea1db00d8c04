#pragma once
// The running kernel's log, from /dev/kmsg.

#include "model/sink.h"

namespace rdmascope::live {

/// Hands over each record as a log line, and what the records say about RDMA.
void read_kmsg_records(std::string_view records, Sink& sink);

} // namespace rdmascope::live
