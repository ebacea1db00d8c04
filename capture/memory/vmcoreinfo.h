#pragma once
// The little that can be read of a kernel with no types: what its VMCOREINFO note describes.

#include "memory/memory.h"

namespace rdmascope {

class Vmcoreinfo {
public:
    explicit Vmcoreinfo(Memory& memory) : memory_(memory) {}

    std::optional<std::uint64_t> find_symbol(const std::string& name) const;
    /// A decimal line, such as "CRASHTIME" or "OFFSET(prb_desc.state_var)".
    std::optional<std::uint64_t> find_number(const std::string& key) const;

    /// As above, but a line that is not there throws a `missing` Error.
    std::uint64_t symbol(const std::string& name) const;
    std::uint64_t offset(const std::string& member) const;
    std::uint64_t size(const std::string& type) const;

    /// An integer of one to eight bytes in the kernel's order.
    std::uint64_t read(std::uint64_t address, std::size_t size) const;
    /// The text up to a NUL, cut at 512 bytes.
    std::string read_text(std::uint64_t address) const;

private:
    Memory& memory_;
};

} // namespace rdmascope
