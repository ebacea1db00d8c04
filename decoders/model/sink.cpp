#include "model/sink.h"

#include "model/finding.h"

#include <array>

namespace rdmascope {

void Sink::problem(ProblemKind kind, const std::string& location, const std::string& message, const Text& device) {
    constexpr std::array names{"missing", "truncated", "malformed", "unsupported"};
    Problem row;
    row.kind = names.at(static_cast<std::size_t>(kind));
    row.device = device;
    row.location = location;
    row.message = message;
    add(row);
}

void Sink::problem(const Error& error, const std::string& location, const Text& device) {
    problem(error.kind(), location, error.what(), device);
}

} // namespace rdmascope
