#pragma once
// The packet behind one of hfi1's header tracepoints.

#include "model/log.h"
#include "model/packet.h"

namespace rdmascope {

/// Throws a `truncated` Error if the fields end before the BTH does.
Packet traced_packet(const TraceEvent& event, const NamedValues& fields);

} // namespace rdmascope
