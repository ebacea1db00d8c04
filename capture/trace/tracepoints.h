#pragma once
// Which tracepoints are about RDMA.

#include "model/row.h"

namespace rdmascope {

bool is_rdma_system(std::string_view system);

/// ftrace's text does not name the system, so it is told from the tracepoint's name. None if it is not RDMA's.
Text rdma_system_of(std::string_view tracepoint);

} // namespace rdmascope
