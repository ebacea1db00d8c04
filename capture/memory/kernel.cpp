#include "memory/kernel.h"

#include "base/error.h"
#include "base/text.h"
#include "memory/type_layout.h"

#include <fmt/core.h>

namespace rdmascope {
namespace {

constexpr std::uint64_t largest_read = 256U << 20;
constexpr std::uint64_t read_step = 1U << 20;
constexpr std::uint64_t pointer_size = 8;

[[noreturn]] void fail_unknown(const char* what, const std::string& name, const std::string& module) {
    throw Error(ProblemKind::missing,
                fmt::format("the {} {} of {} is not known. Pass the kernel's debug info with --types DIR.", what, name,
                            module.empty() ? "the kernel" : module));
}

/// The first answer of any source. A source that fails matters only if no other has one.
template <class Sources, class Ask>
auto first_answer(const Sources& sources, const Ask& ask) {
    std::optional<Error> failure;
    for (const auto& source : sources) {
        try {
            if (auto answer = ask(*source))
                return answer;
        } catch (const Error& error) {
            if (!failure)
                failure = error;
        }
    }
    if (failure)
        throw Error(*failure);
    return decltype(ask(*sources.front())){};
}

} // namespace

void Kernel::add_types(std::shared_ptr<TypeSource> source) {
    type_sources_.push_back(std::move(source));
    std::erase_if(types_, [](const auto& entry) { return entry.second == nullptr; });
}

void Kernel::add_symbols(std::shared_ptr<SymbolSource> source) {
    symbol_sources_.push_back(std::move(source));
}

Buffer Kernel::read(std::uint64_t address, std::uint64_t size) const {
    if (size > largest_read)
        throw Error(ProblemKind::malformed, fmt::format("{} bytes at {} are more than the {} MiB that are read at once",
                                                        size, hex(address), largest_read >> 20));
    // In steps, so that a wild size fails at its first absent page, before its memory is touched.
    constexpr std::uint64_t most_reserved = 16U << 20;
    Buffer bytes;
    bytes.reserve(std::min(size, most_reserved));
    for (std::uint64_t done = 0; done < size; done = bytes.size()) {
        bytes.resize(std::min(size, done + read_step));
        memory_.read(address + done, std::span(bytes).subspan(done));
    }
    return bytes;
}

std::uint64_t Kernel::read_pointer(std::uint64_t address) const {
    return read_uint(read(address, pointer_size), 0, pointer_size, memory_.byte_order());
}

bool Kernel::has_module(const std::string& module) {
    return first_answer(symbol_sources_, [&](SymbolSource& source) { return source.has_module(module); });
}

std::optional<std::uint64_t> Kernel::find_symbol(const std::string& name, const std::string& module) {
    return first_answer(symbol_sources_, [&](SymbolSource& source) { return source.address(name, module); });
}

const Type* Kernel::find_type(const std::string& name, const std::string& module) {
    auto key = std::pair(name, module);
    if (const auto known = types_.find(key); known != types_.end())
        return known->second;
    const Type* type = first_answer(type_sources_, [&](TypeSource& source) { return source.find(name, module); });
    types_.emplace(std::move(key), type);
    return type;
}

std::optional<std::uint64_t> Kernel::find_constant(const std::string& name, const std::string& module) {
    auto key = std::pair(name, module);
    if (const auto known = constants_.find(key); known != constants_.end())
        return known->second;
    const auto value = first_answer(type_sources_, [&](TypeSource& source) { return source.constant(name, module); });
    constants_.emplace(std::move(key), value);
    return value;
}

std::uint64_t Kernel::symbol(const std::string& name, const std::string& module) {
    if (const auto address = find_symbol(name, module))
        return *address;
    fail_unknown("symbol", name, module);
}

const Type& Kernel::type(const std::string& name, const std::string& module) {
    if (const Type* found = find_type(name, module))
        return *found;
    fail_unknown("type", name, module);
}

std::uint64_t Kernel::constant(const std::string& name, const std::string& module) {
    if (const auto value = find_constant(name, module))
        return *value;
    fail_unknown("constant", name, module);
}

Object Kernel::object(const std::string& type_name, std::uint64_t address, const std::string& module) {
    return {*this, type(type_name, module), address, module};
}

Object Kernel::variable(const std::string& name, const std::string& type_name, const std::string& module) {
    return object(type_name, symbol(name, module), module);
}

LayoutPtr Kernel::layout_of(const Type& type, const std::string& family, const std::vector<std::string>& only) {
    LayoutPtr& layout = layouts_[&type][only];
    if (!layout)
        layout = layout_of_type(type, family, only, memory_.byte_order());
    return layout;
}

} // namespace rdmascope
