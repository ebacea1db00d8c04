#pragma once
// Files by descriptor, and temporary ones for libraries that want a path.

#include "base/bytes.h"

#include <array>

namespace rdmascope {

/// An open file descriptor.
class File {
public:
    explicit File(int descriptor) : descriptor_(descriptor) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();

    int descriptor() const { return descriptor_; }
    /// 0 for a pipe and the like.
    std::uint64_t size() const;
    /// For libraries that want one. It is valid while this is open.
    std::string path() const;

private:
    int descriptor_;
};

/// After a fork, each process closes the end that is not its own.
class Pipe {
public:
    /// Throws a Failure if there is no descriptor left.
    Pipe();
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe();

    int reading() const { return ends_[0]; }
    int writing() const { return ends_[1]; }
    void close_reading();
    void close_writing();

private:
    std::array<int, 2> ends_{};
};

/// Opens a file to read. Throws a `missing` Error with the reason.
int open_to_read(const std::string& path);

/// Up to `into.size()` bytes from `offset`; fewer at the end of the file.
std::size_t read_at(const File& file, std::uint64_t offset, std::span<std::uint8_t> into);

/// The whole of a regular file. Throws a `missing` Error that names it.
Buffer file_bytes(const std::string& path);

/// It has no name, so it vanishes with the process, however that ends.
class TemporaryFile : public File {
public:
    /// In $TMPDIR. Throws a Failure, as `write_at` does.
    TemporaryFile();

    void write_at(std::uint64_t offset, Bytes bytes) const;
};

} // namespace rdmascope
