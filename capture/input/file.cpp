#include "input/file.h"

#include "base/error.h"

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace rdmascope {
namespace {

[[noreturn]] void fail_to_write() {
    throw Failure(
        fmt::format("cannot write a temporary file: {}. Set TMPDIR to a folder with room.", std::strerror(errno)));
}

int open_nameless() {
    std::string path = std::filesystem::temp_directory_path() / "rdmascope-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0)
        fail_to_write();
    unlink(path.c_str());
    return descriptor;
}

} // namespace

File::~File() {
    close(descriptor_);
}

std::uint64_t File::size() const {
    struct stat status {};
    return fstat(descriptor_, &status) == 0 ? status.st_size : 0;
}

Pipe::Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
        throw Failure(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
}

Pipe::~Pipe() {
    close_reading();
    close_writing();
}

void Pipe::close_reading() {
    close(std::exchange(ends_[0], -1));
}

void Pipe::close_writing() {
    close(std::exchange(ends_[1], -1));
}

int open_to_read(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        throw Error(ProblemKind::missing, std::strerror(errno));
    return descriptor;
}

std::size_t read_at(const File& file, std::uint64_t offset, std::span<std::uint8_t> into) {
    const ssize_t count = pread(file.descriptor(), into.data(), into.size(), static_cast<off_t>(offset));
    if (count < 0)
        throw Error(ProblemKind::missing, fmt::format("cannot read at offset {}: {}", offset, std::strerror(errno)));
    return static_cast<std::size_t>(count);
}

Buffer file_bytes(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw Error(ProblemKind::missing, fmt::format("{}: {}", path, std::strerror(errno)));
    std::ostringstream content;
    content << file.rdbuf();
    return {content.view().begin(), content.view().end()};
}

TemporaryFile::TemporaryFile() : File(open_nameless()) {}

void TemporaryFile::write_at(std::uint64_t offset, Bytes bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count < 0)
            fail_to_write();
        bytes = bytes.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::uint64_t>(count);
    }
}

std::string File::path() const {
    return fmt::format("/proc/self/fd/{}", descriptor());
}

} // namespace rdmascope
