#include "dump/kernel_log.h"

#include "log/log_reader.h"

#include <fmt/core.h>

namespace rdmascope {

LogLine kernel_log_line(std::uint64_t microseconds, std::string_view message) {
    LogLine line;
    line.time = fmt::format("{}.{:06}", microseconds / 1000000, microseconds % 1000000);
    line.message = message;
    return line;
}

void add_kernel_log(const std::string& origin, std::vector<LogLine> lines, Sink& sink) {
    std::string as_dmesg_prints_it;
    for (LogLine& line : lines) {
        line.origin = origin;
        sink.add(line);
        if (line.time)
            as_dmesg_prints_it += fmt::format("[{:>12}] ", *line.time);
        as_dmesg_prints_it.append(line.message.value_or("")).push_back('\n');
    }
    read_log_text(origin, as_dmesg_prints_it, sink);
}

} // namespace rdmascope
