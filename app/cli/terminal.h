#pragma once
// Results go to standard output; warnings and progress to standard error. Untrusted text is made printable here.

#include "base/value.h"

namespace rdmascope {

enum class Colour : std::uint8_t { none, bold, dim, red, yellow, green };

/// `text`, made printable, and coloured if standard output is a terminal and NO_COLOR is not set.
std::string paint(std::string_view text, Colour colour = Colour::none);

/// The colour that a state, status or severity deserves.
Colour colour_of(std::string_view word);

/// For megabytes, before the first of them.
void buffer_much_output();

/// Writes a line as it is: `paint` what is untrusted first. Throws a Failure if the output is full or closed.
void print_line(std::string_view line = {});

/// "rdmascope: warning: ..." on standard error.
void warn(std::string_view message);

/// "rdmascope: ..." on standard error.
void tell(std::string_view message);

/// Redraws one line of progress if standard error is a terminal. An empty stage clears it.
void show_progress(std::string_view stage, std::uint64_t done, std::uint64_t total);

/// After this, the first SIGINT or SIGTERM only sets `stop_requested`.
void catch_stop_signals();
/// So does every one: for a child, which may get the same one from the terminal and from its parent.
void outlast_stop_signals();
bool stop_requested();
/// They end the program again.
void release_stop_signals();

/// Prints rows as aligned columns, or as one JSON object a line.
/// Widths come from the first rows, so that a million rows need no more memory than a thousand.
class TablePrinter {
public:
    TablePrinter(std::vector<std::string> columns, bool as_json, std::string indent = {});
    void add(std::vector<Value> row);
    void finish();

private:
    void print_held();
    void print_aligned(const std::vector<Value>& row, bool is_heading) const;

    std::vector<std::string> columns_;
    bool as_json_;
    std::string indent_;
    std::vector<std::vector<Value>> held_;
    std::vector<std::size_t> widths_;
    std::vector<bool> numeric_;
};

} // namespace rdmascope
