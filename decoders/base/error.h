#pragma once
// An Error is the input's or the environment's fault; its message says where, what, and what to do.
// Our own bugs are std::logic_error.

#include <cstdint>
#include <stdexcept>
#include <string>

namespace rdmascope {

enum class ProblemKind : std::uint8_t { missing, truncated, malformed, unsupported };

/// Something could not be read. Importers catch it around each object and turn it into a `problems` row.
class Error : public std::runtime_error {
public:
    Error(ProblemKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
    ProblemKind kind() const { return kind_; }

private:
    ProblemKind kind_;
};

/// The whole command cannot go on: a full disk, a wrong argument. Not an Error, so that no importer swallows it.
class Failure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The user asked to stop.
class Cancelled : public Failure {
public:
    Cancelled() : Failure("cancelled") {}
};

} // namespace rdmascope
