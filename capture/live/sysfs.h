#pragma once
// Devices, ports, addresses and counters from /sys/class/infiniband, which every kernel with RDMA has.

#include "live/options.h"
#include "model/device.h"
#include "model/sink.h"

namespace rdmascope::live {

/// Every device, with what can be known of it without asking the adapter.
std::vector<Device> sysfs_devices(const std::string& root);

/// The device's ports with their GIDs, P_Keys and counters.
void read_sysfs_ports(const std::string& device, const CaptureOptions& options, Sink& sink);

/// ib_port_phys_state: "LINK_UP", ...
std::string phys_state_name(std::uint64_t code);

} // namespace rdmascope::live
