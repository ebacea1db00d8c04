#include "common/task.h"

#include "common/format.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QThreadPool>
#include <QTimer>

#include <atomic>
#include <mutex>

namespace rdmascope::ui {
namespace {

constexpr int progress_period_ms = 60;
constexpr int interrupt_period_ms = 20;

int unfinished_runs = 0;

/// Not Qt's global pool: that has a thread for each core, and a capture keeps one for hours.
QThreadPool& pool() {
    static QThreadPool threads;
    threads.setMaxThreadCount(16);
    return threads;
}

void on_ui_thread(std::function<void()> call) {
    QMetaObject::invokeMethod(QCoreApplication::instance(), std::move(call), Qt::QueuedConnection);
}

} // namespace

class Task::Run : public Worker, public std::enable_shared_from_this<Run> {
public:
    explicit Run(Task& task) : owner(&task) {}

    Task* owner; ///< Null once abandoned. Only the UI thread touches it.

    void check() const override {
        if (cancelled_)
            throw Cancelled();
    }

    void progress(std::string_view stage, std::uint64_t done, std::uint64_t total) override {
        check();
        if (since_progress_.isValid() && since_progress_.elapsed() < progress_period_ms)
            return;
        since_progress_.start();
        const double fraction = total ? static_cast<double>(done) / static_cast<double>(total) : -1;
        on_ui_thread([self = shared_from_this(), text = one_line(stage), fraction] {
            if (self->owner && self->owner->on_progress)
                self->owner->on_progress(text, fraction);
        });
    }

    void tell(std::function<void()> news) override {
        on_ui_thread([self = shared_from_this(), news = std::move(news)] {
            try {
                if (self->owner)
                    news();
            } catch (const std::exception& error) {
                if (self->owner && self->owner->on_error)
                    self->owner->on_error(lines(error.what()));
            }
        });
    }

    Store open(const std::string& path) override {
        check();
        Store store(path);
        const std::lock_guard lock(mutex_);
        stores_.push_back(store);
        return store;
    }

    /// An interrupt between two statements is lost, so it is repeated until the work ends.
    void cancel() {
        cancelled_ = true;
        if (ended_)
            return;
        QTimer::singleShot(interrupt_period_ms, [self = shared_from_this()] { self->cancel(); });
        const std::lock_guard lock(mutex_);
        for (const Store& store : stores_)
            store.interrupt();
    }

    void perform(const std::function<std::function<void()>(Worker&)>& work) {
        std::function<void(Task&)> outcome;
        try {
            outcome = [done = work(*this)](Task&) { done(); };
        } catch (const Cancelled&) {
            outcome = [](Task& task) { task.on_cancelled ? task.on_cancelled() : void(); };
        } catch (const std::exception& error) {
            outcome = [message = lines(error.what())](Task& task) { task.on_error ? task.on_error(message) : void(); };
        }
        close_stores();
        on_ui_thread([self = shared_from_this(), outcome] { self->report(outcome); });
    }

private:
    void close_stores() {
        const std::lock_guard lock(mutex_);
        stores_.clear();
        ended_ = true;
    }

    void report(const std::function<void(Task&)>& outcome) {
        --unfinished_runs;
        Task* task = std::exchange(owner, nullptr);
        if (!task)
            return;
        task->run_.reset();
        try {
            outcome(*task);
        } catch (const std::exception& error) {
            if (task->on_error)
                task->on_error(lines(error.what()));
        }
    }

    std::atomic<bool> cancelled_ = false;
    std::atomic<bool> ended_ = false;
    QElapsedTimer since_progress_;
    std::mutex mutex_;
    std::vector<Store> stores_;
};

Task::~Task() {
    abandon();
}

void Task::start(std::function<std::function<void()>(Worker&)> work) {
    abandon();
    run_ = std::make_shared<Run>(*this);
    ++unfinished_runs;
    pool().start([run = run_, work = std::move(work)] { run->perform(work); });
}

void Task::cancel() {
    if (run_)
        run_->cancel();
}

void Task::abandon() {
    if (const auto run = std::exchange(run_, nullptr)) {
        run->owner = nullptr;
        run->cancel();
    }
}

bool Task::any_running() {
    return unfinished_runs > 0;
}

void Task::wait_for_all() {
    while (!pool().waitForDone(interrupt_period_ms) || any_running())
        QCoreApplication::processEvents();
}

} // namespace rdmascope::ui
