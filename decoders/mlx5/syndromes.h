#pragma once
// What mlx5's own error codes mean. Each answer is a phrase in lower case, and is empty where no public source has one.

#include "model/row.h"

namespace rdmascope::mlx5 {

/// Byte 54 of an error CQE: a completion's `vendor_err`.
Text explain_vendor_syndrome(std::uint64_t vendor);

/// Byte 52 of an error CQE, which has a known meaning only together with a few vendor syndromes.
Text explain_hardware_syndrome(std::uint64_t vendor, std::uint64_t hardware);

/// `synd` in the firmware's health buffer.
Text explain_health_syndrome(std::uint64_t syndrome);

/// N in the driver's "Fatal error N detected".
Text explain_fatal_sensor(std::uint64_t sensor);

/// The status of a firmware command. The 32-bit syndrome beside it is not documented.
Text explain_command_status(std::uint64_t status);

} // namespace rdmascope::mlx5
