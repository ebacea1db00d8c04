#pragma once
// One stream of input bytes: a file, standard input, a pasted text or a member of an archive, already decompressed.

#include "base/bytes.h"

#include <optional>

namespace rdmascope {

class Input {
public:
    virtual ~Input() = default;

    /// For messages and origins: "dmesg.txt", "sos.tar.xz/sos_commands/kernel/dmesg".
    virtual const std::string& name() const = 0;

    /// The first 64 KiB, or all there is, without consuming them.
    virtual Bytes head() = 0;

    /// The next bytes, from the start; 0 at the end.
    virtual std::size_t read(std::span<std::uint8_t> into) = 0;

    /// A path at which the whole content can be opened and sought in: the file itself if it is a plain one, else a
    /// private temporary copy that lives as long as this Input. Call it instead of `read`, not after.
    virtual std::string seekable_path() = 0;
};

} // namespace rdmascope
