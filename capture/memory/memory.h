#pragma once
// A kernel's memory: a crash dump, /proc/kcore or a test's image.
// Bytes that the source lacks throw a `missing` Error that says why; they never read as zeros.

#include "base/bytes.h"

#include <optional>

namespace rdmascope {

class Memory {
public:
    virtual ~Memory() = default;

    virtual void read(std::uint64_t address, std::span<std::uint8_t> into) = 0;
    virtual void read_physical(std::uint64_t physical, std::span<std::uint8_t> into) = 0;

    /// The physical address behind a kernel address, by the page tables.
    virtual std::uint64_t physical_address(std::uint64_t address) = 0;

    /// The physical address behind `address` in the process whose top page table is at the kernel address `pgd`.
    virtual std::uint64_t user_physical_address(std::uint64_t pgd, std::uint64_t address) = 0;

    /// A line of VMCOREINFO, such as "OSRELEASE" or "SYMBOL(kallsyms_names)".
    virtual std::optional<std::string> vmcoreinfo(const std::string& key) = 0;

    virtual ByteOrder byte_order() const = 0;
    virtual std::uint64_t page_size() const = 0;

    /// True if the kernel is running, so that two reads may disagree.
    virtual bool is_live() const { return false; }
};

} // namespace rdmascope
