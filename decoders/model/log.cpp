#include "model/log.h"

#include "model/columns.h"

namespace rdmascope {

const Table& LogLine::table() const {
    static const std::vector<Column> columns{
        {"seq", &LogLine::seq, "Order, oldest first", role::incidental},
        {"time", &LogLine::time, "As the log gives it; the kernel's is seconds since boot", role::key},
        {"host", &LogLine::host, "Host that logged it", role::sensitive},
        {"device", &LogLine::device, "Device that it names"},
        {"level", &LogLine::level, "Syslog level: 0 is the gravest"},
        {"message", &LogLine::message, "The text", role::key | role::sensitive},
    };
    static const Table table{"log_lines", "log_line", "The kernel's log, and the RDMA lines of other logs",
                             make_row<LogLine>, columns};
    return table;
}

const Table& TraceEvent::table() const {
    static const std::vector<Column> columns{
        {"time", &TraceEvent::time, "Seconds on the trace's clock", role::key},
        {"cpu", &TraceEvent::cpu, "CPU", role::key},
        {"pid", &TraceEvent::pid, "Running process"},
        {"comm", &TraceEvent::comm, "Its name"},
        {"system", &TraceEvent::system, "Trace system"},
        {"name", &TraceEvent::name, "Tracepoint", role::id},
        {"device", &TraceEvent::device, "Device that it names"},
        {"qpn", &TraceEvent::qpn, "QP that it names"},
        {"fields", &TraceEvent::fields, "Its fields, as a JSON object", role::sensitive},
    };
    static const Table table{"trace_events", "trace_event", "Tracepoint hits", make_row<TraceEvent>, columns};
    return table;
}

const Table& DriverFile::table() const {
    static const std::vector<Column> columns{
        {"device", &DriverFile::device, "Device", role::key},
        {"name", &DriverFile::name, "Its path in the device's debugfs folder", role::id},
        {"text", &DriverFile::text, "Its content", role::moving | role::sensitive | role::minor},
    };
    static const Table table{"driver_files", "driver_file", "What drivers print in debugfs", make_row<DriverFile>,
                             columns};
    return table;
}

} // namespace rdmascope
