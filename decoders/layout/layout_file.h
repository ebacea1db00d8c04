#pragma once
// A layout file as it is written (docs/layouts.md): names are not yet resolved and nested types not yet expanded.

#include "layout/layout.h"

#include <functional>

namespace rdmascope {

/// `when` or `unless` for one selector. Values are numbers or the names of its enum.
struct ArmLine {
    std::string selector;
    std::vector<std::variant<std::uint64_t, std::string>> values;
    bool negated = false;
};

struct FieldLine {
    std::string name;
    std::uint32_t line = 0;
    std::optional<std::uint32_t> bit;
    std::uint32_t width = 0;
    std::optional<std::uint32_t> count;
    std::optional<ByteOrder> order;

    std::string type;
    bool is_inline = false;
    std::string of;
    std::vector<std::string> from;
    std::uint32_t shift = 0;
    std::uint32_t add = 0;
    bool pow2 = false;

    std::optional<FieldFormat> format;
    std::string enumeration;
    std::string unit;
    std::string meaning;
    std::optional<bool> reserved;
    bool moving = false;
    bool overlay = false;
    std::vector<ArmLine> arms;
};

struct TypeEntry {
    std::string name;
    std::string file;
    std::uint32_t line = 0;
    std::string family;
    std::uint32_t size = 0;
    ByteOrder order = ByteOrder::little;
    std::string meaning;
    bool is_union = false;
    bool is_sparse = false;
    std::vector<FieldLine> fields;
};

struct LayoutFile {
    std::vector<TypeEntry> types;
    std::vector<std::shared_ptr<const Enumeration>> enumerations;
};

/// Throws a `malformed` Error with the file's name and line.
LayoutFile read_layout_file(const std::string& name, std::string_view toml);

[[noreturn]] void fail_at(const std::string& file, std::uint32_t line, const std::string& message);

/// Where a type finds what it refers to. Both give null for an unknown name.
struct LayoutScope {
    std::function<LayoutPtr(const std::string&)> type;
    std::function<std::shared_ptr<const Enumeration>(const std::string&)> enumeration;
};

LayoutPtr flatten(const TypeEntry& type, const LayoutScope& scope);

/// The gaps and overlaps among the type's own lines.
std::vector<std::string> lint(const TypeEntry& type, const LayoutScope& scope);

} // namespace rdmascope
