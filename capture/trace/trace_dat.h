#pragma once
// trace-cmd's binary files.

#include "input/input.h"
#include "model/sink.h"

namespace rdmascope {

bool is_trace_dat(Bytes head);

/// The RDMA events of every buffer in the file, with their fields under the kernel's own names.
void read_trace_dat(Input& input, Sink& sink);

} // namespace rdmascope
