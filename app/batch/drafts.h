#pragma once
// The storing process's end of a batch. The workers are run by a process of their own, so that no core waits while a
// draft is stored, and so that they do not inherit the memory that storing takes.

#include "batch/workers.h"

#include <map>
#include <memory>
#include <optional>

namespace rdmascope::batch {

struct Draft {
    std::string store; ///< With a snapshot of each input that is of a known kind, even if it only says why it failed.
    bool has_snapshots = false;
    std::vector<InputFile> inputs;
};

class Drafts {
public:
    /// The plan's folder is theirs alone: what a killed batch left there is cleared, and it goes with this object.
    explicit Drafts(Plan plan);
    Drafts(const Drafts&) = delete;
    Drafts& operator=(const Drafts&) = delete;
    ~Drafts();

    /// Waits for the next draft; nothing when all inputs have ended. After Ctrl-C it gives what is done, then throws.
    std::optional<Draft> next(const std::function<void(std::size_t inputs_done)>& progress);

private:
    std::optional<News> receive() const;

    Plan plan_;
    File lock_;
    Pipe news_;
    Pipe taken_; ///< A byte for each draft that `next` has given.
    std::unique_ptr<Worker> scheduler_;
    std::map<std::size_t, Draft> growing_;
    std::size_t inputs_done_ = 0;
};

} // namespace rdmascope::batch
