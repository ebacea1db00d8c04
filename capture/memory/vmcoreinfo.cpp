#include "memory/vmcoreinfo.h"

#include "base/error.h"
#include "base/text.h"

#include <array>

namespace rdmascope {
namespace {

std::uint64_t required(const std::optional<std::uint64_t>& value, const std::string& name) {
    if (!value)
        throw Error(ProblemKind::missing, "the dump's VMCOREINFO does not describe " + name);
    return *value;
}

} // namespace

std::optional<std::uint64_t> Vmcoreinfo::find_symbol(const std::string& name) const {
    return parse_hex(memory_.vmcoreinfo("SYMBOL(" + name + ")").value_or(""));
}

std::optional<std::uint64_t> Vmcoreinfo::find_number(const std::string& key) const {
    return parse_number(memory_.vmcoreinfo(key).value_or(""));
}

std::uint64_t Vmcoreinfo::symbol(const std::string& name) const {
    return required(find_symbol(name), name);
}

std::uint64_t Vmcoreinfo::offset(const std::string& member) const {
    return required(find_number("OFFSET(" + member + ")"), member);
}

std::uint64_t Vmcoreinfo::size(const std::string& type) const {
    return required(find_number("SIZE(" + type + ")"), type);
}

std::uint64_t Vmcoreinfo::read(std::uint64_t address, std::size_t size) const {
    std::array<std::uint8_t, 8> bytes{};
    memory_.read(address, std::span(bytes).first(size));
    return read_uint(bytes, 0, size, memory_.byte_order());
}

std::string Vmcoreinfo::read_text(std::uint64_t address) const {
    constexpr std::size_t longest = 512;
    // In aligned pieces, so as never to read a page that the text does not reach.
    std::array<std::uint8_t, 32> piece{};
    std::string text;
    for (bool is_whole = false; !is_whole && text.size() < longest;) {
        const std::uint64_t next = address + text.size();
        const auto part = std::span(piece).first(piece.size() - next % piece.size());
        memory_.read(next, part);
        const std::string more = read_c_string(part);
        text += more;
        is_whole = more.size() < part.size();
    }
    return text;
}

} // namespace rdmascope
