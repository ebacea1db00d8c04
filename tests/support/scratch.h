#pragma once
// Files and programs for tests.

#include <string>
#include <vector>

namespace rdmascope::testing {

/// A folder that goes with the test.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path(const std::string& name = {}) const;
    /// Returns the file's path. Folders in `name` are made.
    std::string write(const std::string& name, std::string_view content) const;

private:
    std::string folder_;
};

std::string read_file(const std::string& path);

struct Outcome {
    int status = 0; ///< 128 + the signal, if one ended it.
    std::string out;
    std::string err;
};

/// Runs a program from PATH, with no shell.
Outcome run_program(const std::vector<std::string>& command, std::string_view input = {});

/// The `rdmascope` beside the test program.
std::string rdmascope_path();
Outcome run_rdmascope(std::vector<std::string> arguments, std::string_view input = {});

} // namespace rdmascope::testing
