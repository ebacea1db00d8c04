#pragma once
// The long work that the window asks of the program around it: everything that reads an input or runs another program.
// Calls that take a JobProgress block, so the window makes them on a worker thread. They throw what went wrong.

#include "base/bytes.h"

#include <functional>
#include <string>
#include <vector>

namespace rdmascope::ui {

/// To be called often: it throws Cancelled when the user asks to stop. A `total` of 0 is unknown.
using JobProgress = std::function<void(std::string_view stage, std::uint64_t done, std::uint64_t total)>;

struct ImportRequest {
    std::string path;               ///< Any input, another store, or `STORE#N`.
    std::vector<std::string> types; ///< As `--types`.
    std::string as;                 ///< As `--as`.
};

class Jobs {
public:
    virtual ~Jobs() = default;

    /// The sample inputs that came with the program.
    virtual std::vector<std::string> samples() = 0;

    /// A new path, ending in `name`, in a private folder that goes when the program ends.
    virtual std::string scratch_file(const std::string& name) = 0;

    // These add snapshots to `store`, which they create if need be. Those that return text return remarks for the user.
    virtual void import(const ImportRequest& request, const std::string& store, const JobProgress& progress) = 0;
    virtual void import_text(const std::string& text, const std::string& store, const JobProgress& progress) = 0;
};

} // namespace rdmascope::ui
