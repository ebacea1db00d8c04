#include "batch/drafts.h"

#include "cli/terminal.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace rdmascope::batch {
namespace {

int claim_folder(const std::string& folder) {
    mkdir(folder.c_str(), S_IRWXU);
    const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        throw Failure(fmt::format("cannot make {}: {}", folder, std::strerror(errno)));
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(descriptor);
        throw Failure("another batch is writing to this store; give each its own, and merge them afterwards");
    }
    for (const auto& left_over : std::filesystem::directory_iterator(folder))
        std::filesystem::remove_all(left_over);
    return descriptor;
}

/// A write this small is whole or not at all.
template <class Message>
void send(const Pipe& pipe, const Message& message) {
    std::ignore = TEMP_FAILURE_RETRY(write(pipe.writing(), &message, sizeof message));
}

} // namespace

Drafts::Drafts(Plan plan) : plan_(std::move(plan)), lock_(claim_folder(plan_.folder)) {
    const auto schedule = [&] {
        close(lock_.descriptor());
        news_.close_reading();
        taken_.close_writing();
        outlast_stop_signals();
        std::uint64_t handed_over = 0;
        run_workers(plan_, [&](const News& news) {
            send(news_, news);
            // Decoding may not run far ahead of storing: that fills the disk, and makes Ctrl-C slow.
            if (char taken = 0; news.kind == News::Kind::draft_ready && ++handed_over > plan_.limits.jobs)
                std::ignore = TEMP_FAILURE_RETRY(read(taken_.reading(), &taken, sizeof taken));
        });
        return std::string();
    };
    scheduler_ = std::make_unique<Worker>(plan_.folder, schedule, Worker::Limits());
    news_.close_writing();
}

Drafts::~Drafts() {
    // The pipe ends when the last worker has, and none can then make a file in the folder.
    scheduler_.reset();
    while (receive()) {
    }
    std::error_code ignored;
    std::filesystem::remove_all(plan_.folder, ignored);
}

std::optional<News> Drafts::receive() const {
    News news;
    ssize_t size = 0;
    do {
        if (stop_requested() && scheduler_)
            kill(scheduler_->pid(), SIGTERM);
        size = read(news_.reading(), &news, sizeof news);
    } while (size < 0 && errno == EINTR);
    return size == sizeof news ? std::optional(news) : std::nullopt;
}

std::optional<Draft> Drafts::next(const std::function<void(std::size_t)>& progress) {
    progress(inputs_done_);
    while (const std::optional<News> news = receive()) {
        Draft& draft = growing_[news->draft];
        draft.store = plan_.draft_path(news->draft);
        if (news->kind == News::Kind::draft_ready) {
            send(taken_, char{1});
            return std::move(growing_.extract(news->draft).mapped());
        }
        draft.inputs.push_back(plan_.inputs.at(news->input));
        draft.has_snapshots |= news->kind == News::Kind::input_stored;
        progress(++inputs_done_);
    }
    try {
        std::exchange(scheduler_, nullptr)->result();
    } catch (const Error&) {
        throw Failure("the process that runs the workers was killed; run the batch again for the inputs that are left");
    }
    if (inputs_done_ < plan_.inputs.size())
        throw Cancelled();
    return std::nullopt;
}

} // namespace rdmascope::batch
