#include "cli/terminal.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fmt/core.h>
#include <unistd.h>
#include <utility>

namespace rdmascope {
namespace {

volatile std::sig_atomic_t stop_signal = 0;
bool progress_is_drawn = false;

void note_stop_signals(int flags) {
    struct sigaction action {};
    action.sa_handler = [](int) { stop_signal = 1; };
    action.sa_flags = flags;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
}

std::size_t display_width(std::string_view text) {
    const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
    return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_character));
}

std::string cell_text(const Value& value) {
    return is_null(value) ? "-" : printable(to_text(value));
}

} // namespace

std::string paint(std::string_view text, Colour colour) {
    static const bool wanted = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
    constexpr std::array codes{"", "1", "2", "31", "33", "32"};
    if (!wanted || colour == Colour::none)
        return printable(text);
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), printable(text));
}

Colour colour_of(std::string_view word) {
    if (word == "WR_FLUSH_ERR" || word == "warning" || word == "missing" || word == "changed")
        return Colour::yellow;
    if (word == "ERR" || word == "SQE" || word == "error" || word == "DOWN" || word == "removed" ||
        word.ends_with("_ERR"))
        return Colour::red;
    if (word == "RTS" || word == "ACTIVE" || word == "added")
        return Colour::green;
    return word == "-" || word == "consumed" || word == "done" ? Colour::dim : Colour::none;
}

void buffer_much_output() {
    static std::array<char, 128 << 10> buffer;
    if (isatty(STDOUT_FILENO) == 0)
        std::setvbuf(stdout, buffer.data(), _IOFBF, buffer.size());
}

void print_line(std::string_view line) {
    if ((!line.empty() && std::fwrite(line.data(), line.size(), 1, stdout) != 1) || std::fputc('\n', stdout) == EOF)
        throw Failure(fmt::format("cannot write the output: {}", std::strerror(errno)));
}

void tell(std::string_view message) {
    show_progress({}, 0, 0);
    std::string text = "rdmascope: ";
    for (std::size_t end = 0; end != std::string_view::npos; message.remove_prefix(end + 1)) {
        end = message.find('\n');
        text += printable(message.substr(0, end)) + '\n';
    }
    std::fputs(text.c_str(), stderr);
}

void warn(std::string_view message) {
    tell(fmt::format("warning: {}", message));
}

void show_progress(std::string_view stage, std::uint64_t done, std::uint64_t total) {
    using Clock = std::chrono::steady_clock;
    static const bool wanted = isatty(STDERR_FILENO) != 0;
    static Clock::time_point drawn_at = Clock::now();
    if (stage.empty() && std::exchange(progress_is_drawn, false))
        std::fputs("\r\x1b[K", stderr);
    if (!wanted || stage.empty() || Clock::now() - drawn_at < std::chrono::milliseconds(100))
        return;
    drawn_at = Clock::now();
    progress_is_drawn = true;
    constexpr std::size_t bar_width = 20;
    constexpr std::size_t stage_width = 50;
    const std::string name = printable(stage.substr(0, stage_width));
    if (total == 0) {
        fmt::print(stderr, "\r\x1b[K{} {}", name, done > 0 ? std::to_string(done) : "");
        return;
    }
    const std::uint64_t percent = std::min(done, total) * 100 / total;
    fmt::print(stderr, "\r\x1b[K[{:{}}] {:3}% {}", std::string(percent * bar_width / 100, '#'), bar_width, percent,
               name);
}

void catch_stop_signals() {
    note_stop_signals(static_cast<int>(SA_RESETHAND));
}

void outlast_stop_signals() {
    note_stop_signals(0);
}

void release_stop_signals() {
    std::signal(SIGINT, SIG_DFL);
    std::signal(SIGTERM, SIG_DFL);
}

bool stop_requested() {
    return stop_signal != 0;
}

TablePrinter::TablePrinter(std::vector<std::string> columns, bool as_json, std::string indent)
    : columns_(std::move(columns)), as_json_(as_json), indent_(std::move(indent)) {}

void TablePrinter::add(std::vector<Value> row) {
    constexpr std::size_t rows_that_set_widths = 2000;
    if (as_json_) {
        NamedValues object;
        for (std::size_t i = 0; i < columns_.size(); ++i)
            object.emplace_back(columns_[i], std::move(row[i]));
        print_line(to_json(object));
    } else if (!widths_.empty()) {
        print_aligned(row, false);
    } else {
        held_.push_back(std::move(row));
        if (held_.size() == rows_that_set_widths)
            print_held();
    }
}

void TablePrinter::finish() {
    if (!as_json_ && widths_.empty())
        print_held();
}

void TablePrinter::print_held() {
    // One long text must not push the later columns of every row off the screen.
    constexpr std::size_t widest = 100;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        std::size_t width = display_width(printable(columns_[i]));
        bool numeric = false;
        for (const auto& row : held_) {
            width = std::max(width, std::min(widest, display_width(cell_text(row[i]))));
            numeric |= std::holds_alternative<std::int64_t>(row[i]);
        }
        widths_.push_back(width);
        numeric_.push_back(numeric);
    }
    print_aligned({columns_.begin(), columns_.end()}, true);
    for (const auto& row : std::exchange(held_, {}))
        print_aligned(row, false);
}

void TablePrinter::print_aligned(const std::vector<Value>& row, bool is_heading) const {
    std::string line = indent_;
    for (std::size_t i = 0; i < row.size(); ++i) {
        const std::string text = cell_text(row[i]);
        const std::string padding(widths_[i] - std::min(widths_[i], display_width(text)), ' ');
        const std::string painted = paint(text, is_heading ? Colour::bold : colour_of(text));
        line += (numeric_[i] ? padding + painted : painted + padding) + "  ";
    }
    print_line(std::string_view(line).substr(0, line.find_last_not_of(' ') + 1));
}

} // namespace rdmascope
