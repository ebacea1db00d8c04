#include "cli/paragraph.h"

#include "base/text.h"

#include <algorithm>
#include <sys/ioctl.h>
#include <unistd.h>

namespace rdmascope {
namespace {

std::size_t line_width() {
    constexpr std::size_t narrowest = 40;
    constexpr std::size_t widest = 120;
    winsize size{};
    const bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return is_terminal ? std::clamp<std::size_t>(size.ws_col - 1, narrowest, widest) : widest;
}

} // namespace

std::vector<std::string> paragraph(std::string_view label, Colour colour, std::string_view text, std::size_t indent) {
    static const std::size_t width = line_width();
    const std::string safe = printable(text);
    std::vector<std::string> lines{paint(label, colour)};
    std::size_t used = label.size();
    bool is_line_empty = true;
    for (std::size_t start = 0, end = 0; start < safe.size(); start = end + 1) {
        end = std::min(safe.find(' ', start), safe.size());
        if (!is_line_empty && used + 1 + end - start > width) {
            lines.emplace_back(indent, ' ');
            used = indent;
            is_line_empty = true;
        }
        lines.back().append(is_line_empty ? 0 : 1, ' ').append(safe, start, end - start);
        used += end - start + (is_line_empty ? 0 : 1);
        is_line_empty = false;
    }
    return lines;
}

void print_lines(const std::vector<std::string>& lines) {
    for (const std::string& line : lines)
        print_line(line);
}

} // namespace rdmascope
