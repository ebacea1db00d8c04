#pragma once
// Faults of a whole adapter, as its driver or the IOMMU's logs them. The meaning of each member is beside its column in
// fault.cpp.

#include "model/row.h"

namespace rdmascope {

struct HealthReport : Row {
    Text device;
    Number seq;
    Text state;
    Number syndrome, ext_syndrome;
    Text description;
    Number severity, fatal_sensor;
    Text firmware, family, time, host;

    const Table& table() const override;
};

struct CommandFailure : Row {
    Text device;
    Number seq;
    Text command;
    Number opcode, op_mod;
    Text outcome;
    Number status;
    Text description;
    Number syndrome, qpn, pid;
    Text family, time, host;

    const Table& table() const override;
};

struct IommuFault : Row {
    Text device;
    Number seq;
    Text iommu, access;
    Number address, reason;
    Text description, time, host;

    const Table& table() const override;
};

} // namespace rdmascope
