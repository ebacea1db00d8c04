#pragma once
// Packets, counted by flow: from one address to one QP at another.

#include "checks/rule.h"
#include "model/packet.h"

namespace rdmascope {

/// Calls `visit` for each flow, and each value of the SQL `split`, that has packets which meet `where`: with the first
/// of them, their number, and a report that has its subject and evidence.
void each_flow(Inspection& inspection, const std::string& where, const std::string& split,
               const std::function<void(const Stored<Packet>&, std::uint64_t, Report)>& visit);

/// How many packets of each flow meet a condition. It counts them when it is first asked.
class FlowSizes {
public:
    FlowSizes(Inspection& inspection, const char* where) : inspection_(inspection), where_(where) {}
    std::uint64_t of(const Packet& packet);

private:
    Inspection& inspection_;
    const char* where_;
    std::map<std::tuple<Text, Text, Number>, std::uint64_t> sizes_;
};

/// "From 192.0.2.1 to QP 17 at 192.0.2.2"
std::string flow_text(const Packet& packet);
/// "in frame 12 (PSN 5)"
std::string packet_place(const Packet& packet);

} // namespace rdmascope
