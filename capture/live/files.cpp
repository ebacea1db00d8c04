#include "live/files.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <filesystem>

#include <fcntl.h>
#include <unistd.h>

namespace rdmascope::live {

LiveFile::LiveFile(const std::string& path) : File(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
    if (descriptor() < 0)
        throw Error(ProblemKind::missing, std::strerror(errno));
}

std::string LiveFile::read_available() const {
    std::string text;
    std::array<char, 16384> chunk; // larger than any record of /dev/kmsg, which refuses to split one
    while (text.size() < longest_file) {
        const ssize_t size = read(descriptor(), chunk.data(), chunk.size());
        if (size > 0)
            text.append(chunk.data(), static_cast<std::size_t>(size));
        else if (size == 0 || errno == EAGAIN)
            break;
        else if (errno != EINTR && errno != EPIPE) // EPIPE: the kernel's log overtook us, and goes on from its oldest
            throw Error(ProblemKind::missing, std::strerror(errno));
    }
    return text;
}

namespace {

Text read_line_in(int folder, const std::string& path) {
    // No exceptions here: a capture tries thousands of these, and many are expected to fail.
    const int file = openat(folder, path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return std::nullopt;
    std::array<char, 512> start;
    const ssize_t size = read(file, start.data(), start.size());
    close(file);
    if (size <= 0 || start[0] == '\n')
        return std::nullopt;
    return std::string(start.begin(), std::find(start.begin(), start.begin() + size, '\n'));
}

} // namespace

Text read_line(const std::string& path) {
    return read_line_in(AT_FDCWD, path);
}

std::vector<Text> read_numbered_lines(const std::string& folder) {
    std::vector<Text> lines;
    const int opened = open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0)
        return lines;
    for (;;) {
        const std::string name = std::to_string(lines.size());
        Text line = read_line_in(opened, name);
        if (!line && faccessat(opened, name.c_str(), F_OK, 0) != 0)
            break;
        lines.push_back(std::move(line));
    }
    close(opened);
    return lines;
}

Number read_number(const std::string& path) {
    return parse_number(read_line(path).value_or(""));
}

Real read_leading_number(const std::string& path) {
    const std::string line = read_line(path).value_or("");
    double number = 0;
    const bool parsed = std::from_chars(line.data(), line.data() + line.size(), number).ec == std::errc();
    return parsed ? Real(number) : std::nullopt;
}

std::vector<std::string> names_in(const std::string& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
        names.push_back(entry->path().filename());
    std::sort(names.begin(), names.end(), [](const std::string& a, const std::string& b) {
        return a.size() == b.size() ? a < b : a.size() < b.size();
    });
    return names;
}

Text link_target_name(const std::string& path) {
    std::error_code error;
    const std::filesystem::path target = std::filesystem::read_symlink(path, error);
    return error ? std::nullopt : Text(target.filename());
}

bool is_readable(const std::string& path) {
    return access(path.c_str(), R_OK) == 0;
}

} // namespace rdmascope::live
