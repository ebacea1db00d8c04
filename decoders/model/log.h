#pragma once
// What the kernel and applications wrote down. The meaning of each member is beside its column in log.cpp.

#include "model/row.h"

namespace rdmascope {

struct LogLine : Row {
    Number seq;
    Text time, host, device;
    Number level;
    Text message;

    const Table& table() const override;
};

struct TraceEvent : Row {
    Real time;
    Number cpu, pid;
    Text comm, system, name, device;
    Number qpn;
    Text fields;

    const Table& table() const override;
};

struct DriverFile : Row {
    Text device, name, text;

    const Table& table() const override;
};

} // namespace rdmascope
