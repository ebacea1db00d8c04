#pragma once
// Each input is decoded by a process of its own, so that a crash, a hang or a runaway allocation costs only that input.
// Small inputs share one, and are tried alone if it fails them. Each core's processes, one after another, fill a draft
// store, which is handed over now and then: taking in a few large stores is much less work than taking in many.

#include "batch/inputs.h"
#include "import.h"
#include "worker.h"

namespace rdmascope::batch {

struct Limits {
    std::uint64_t jobs = 1;
    Worker::Limits each;
};

struct Plan {
    std::vector<InputFile> inputs;
    ImportOptions options;
    Limits limits;
    std::string folder; ///< For the drafts.

    std::string draft_path(std::size_t draft) const;
};

struct News {
    enum class Kind : std::uint8_t { input_stored, input_unknown, draft_ready };

    Kind kind = Kind::draft_ready;
    std::size_t draft = 0;
    std::size_t input = 0;
};

/// Returns when all inputs have ended, or soon after Ctrl-C. Every draft is then ready, also if it throws a Failure.
/// The caller must have no other child.
void run_workers(const Plan& plan, const std::function<void(const News&)>& tell);

/// The cores that this process may use.
std::uint64_t usable_cores();

} // namespace rdmascope::batch
