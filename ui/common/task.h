#pragma once
// Work off the UI thread. A Task runs one piece of work at a time: starting another, or destroying the Task, cancels
// the last without waiting for it. Work touches only what it captured by value, and hands a plain value back.

#include "store/store.h"

#include <QString>

namespace rdmascope::ui {

/// The worker's side of a Task.
class Worker {
public:
    virtual ~Worker() = default;

    /// Throws Cancelled if the work is no longer wanted.
    virtual void check() const = 0;
    /// As `check`, and tells the UI thread now and then.
    virtual void progress(std::string_view stage, std::uint64_t done, std::uint64_t total) = 0;
    /// Calls `news` on the UI thread, unless the work has been abandoned by then.
    virtual void tell(std::function<void()> news) = 0;
    /// The worker's own connection to a store, which cancelling interrupts.
    virtual Store open(const std::string& path) = 0;
};

class Task {
public:
    Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    ~Task();

    // Called on the UI thread. `fraction` is negative when unknown.
    std::function<void(const QString& message)> on_error;
    std::function<void()> on_cancelled;
    std::function<void(const QString& stage, double fraction)> on_progress;

    /// Runs `work(Worker&)` on another thread, then `done(result)` on this one.
    template <class Work, class Done>
    void run(Work work, Done done) {
        start([work = std::move(work), done = std::move(done)](Worker& worker) -> std::function<void()> {
            auto result = std::make_shared<decltype(work(worker))>(work(worker));
            return [done, result] { done(std::move(*result)); };
        });
    }

    /// Asks the work to stop. `on_cancelled` follows, unless it had already ended.
    void cancel();
    /// Cancels, and hears no more of it.
    void abandon();
    bool running() const { return run_ != nullptr; }

    /// Whether any work, abandoned or not, has yet to report back.
    static bool any_running();
    /// For the end of the program, when what workers use is about to go.
    static void wait_for_all();

private:
    class Run;
    void start(std::function<std::function<void()>(Worker&)> work);

    std::shared_ptr<Run> run_;
};

} // namespace rdmascope::ui
