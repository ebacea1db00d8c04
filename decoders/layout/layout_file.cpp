#include "layout/layout_file.h"

#include "base/error.h"
#include "base/text.h"

#include <algorithm>
#include <fmt/core.h>
#include <toml++/toml.h>

namespace rdmascope {
namespace {

constexpr std::uint32_t largest_size = 1U << 20;
constexpr std::uint32_t largest_bit = largest_size * 8;

using Entry = std::pair<std::string, const toml::node*>;

[[noreturn]] void fail(const toml::node& node, const std::string& message) {
    const toml::source_region& source = node.source();
    fail_at(source.path ? *source.path : "", source.begin.line, message);
}

/// A TOML table has no order, but fields and enumerators keep the one they were written in.
std::vector<Entry> in_written_order(const toml::node& node) {
    if (!node.is_table())
        fail(node, "expected a table here");
    std::vector<Entry> entries;
    for (const auto& [key, value] : *node.as_table())
        entries.emplace_back(key.str(), &value);
    std::sort(entries.begin(), entries.end(),
              [](const Entry& a, const Entry& b) { return a.second->source().begin < b.second->source().begin; });
    return entries;
}

/// Names end up in SQL, JSON and Wireshark's filters.
const std::string& checked_name(const Entry& entry, std::string_view also_allowed = {}) {
    const std::string& name = entry.first;
    const auto allowed = [&](unsigned char letter) {
        return std::isalnum(letter) || letter == '_' || also_allowed.find(letter) != std::string_view::npos;
    };
    if (name.empty() || !std::all_of(name.begin(), name.end(), allowed))
        fail(*entry.second, fmt::format("'{}' is not a name: use letters, digits and underscores", name));
    return name;
}

std::string text(const toml::node& node) {
    if (!node.is_string())
        fail(node, "expected text in quotes");
    return printable(node.as_string()->get());
}

bool boolean(const toml::node& node) {
    if (!node.is_boolean())
        fail(node, "expected true or false");
    return node.as_boolean()->get();
}

std::uint32_t number(const toml::node& node, std::uint32_t least, std::uint32_t most) {
    const auto* integer = node.as_integer();
    if (!integer || integer->get() < least || integer->get() > most)
        fail(node, fmt::format("expected a number from {} to {}", least, most));
    return static_cast<std::uint32_t>(integer->get());
}

/// TOML's integers are signed, so one with bit 63 set is written as text.
std::optional<std::uint64_t> wide_number(const toml::node& node) {
    if (node.is_integer())
        return static_cast<std::uint64_t>(node.as_integer()->get());
    return parse_number(text(node));
}

std::vector<const toml::node*> one_or_more(const toml::node& node) {
    if (!node.is_array())
        return {&node};
    std::vector<const toml::node*> elements;
    for (const toml::node& element : *node.as_array())
        elements.push_back(&element);
    if (elements.empty())
        fail(node, "this list is empty");
    return elements;
}

ByteOrder byte_order(const toml::node& node) {
    const std::string name = text(node);
    if (name != "big" && name != "little")
        fail(node, R"(order is "big" or "little")");
    return name == "big" ? ByteOrder::big : ByteOrder::little;
}

FieldFormat field_format(const toml::node& node) {
    const auto format = format_named(text(node));
    if (!format)
        fail(node, "format is one of decimal, signed, hex, text, gid and mac");
    return *format;
}

void read_arms(const toml::node& node, bool negated, std::vector<ArmLine>& arms) {
    for (const auto& [selector, values] : in_written_order(node)) {
        ArmLine& arm = arms.emplace_back(ArmLine{selector, {}, negated});
        for (const toml::node* value : one_or_more(*values))
            if (const auto integer = wide_number(*value))
                arm.values.emplace_back(*integer);
            else
                arm.values.emplace_back(text(*value));
    }
}

bool read_position(FieldLine& field, const std::string& key, const toml::node& value) {
    if (key == "bit")
        field.bit = number(value, 0, largest_bit);
    else if (key == "width")
        field.width = number(value, 1, largest_bit);
    else if (key == "count")
        field.count = number(value, 1, largest_size);
    else if (key == "order")
        field.order = byte_order(value);
    else if (key == "type")
        field.type = text(value);
    else if (key == "inline")
        field.is_inline = boolean(value);
    else if (key == "of")
        field.of = text(value);
    else if (key == "from")
        for (const toml::node* name : one_or_more(value))
            field.from.push_back(text(*name));
    else if (key == "shift")
        field.shift = number(value, 0, 63);
    else if (key == "add")
        field.add = number(value, 0, UINT32_MAX);
    else if (key == "pow2")
        field.pow2 = boolean(value);
    else
        return false;
    return true;
}

bool read_description(FieldLine& field, const std::string& key, const toml::node& value) {
    if (key == "meaning")
        field.meaning = text(value);
    else if (key == "format")
        field.format = field_format(value);
    else if (key == "enum")
        field.enumeration = text(value);
    else if (key == "unit")
        field.unit = text(value);
    else if (key == "reserved")
        field.reserved = boolean(value);
    else if (key == "moving")
        field.moving = boolean(value);
    else if (key == "overlay")
        field.overlay = boolean(value);
    else if (key == "when" || key == "unless")
        read_arms(value, key == "unless", field.arms);
    else
        return false;
    return true;
}

FieldLine read_field(const Entry& entry) {
    FieldLine field{.name = checked_name(entry, ".[]"), .line = entry.second->source().begin.line};
    for (const auto& [key, value] : in_written_order(*entry.second))
        if (!read_position(field, key, *value) && !read_description(field, key, *value))
            fail(*value, fmt::format("a field has no key '{}'{}", key,
                                     value->is_table() ? "; put a name with dots in quotes" : ""));
    return field;
}

TypeEntry read_type(const Entry& entry, TypeEntry type, std::optional<ByteOrder> order) {
    type.name = checked_name(entry);
    type.line = entry.second->source().begin.line;
    for (const auto& [key, value] : in_written_order(*entry.second))
        if (key == "size")
            type.size = number(*value, 1, largest_size);
        else if (key == "order")
            order = byte_order(*value);
        else if (key == "meaning")
            type.meaning = text(*value);
        else if (key == "union")
            type.is_union = boolean(*value);
        else if (key == "sparse")
            type.is_sparse = boolean(*value);
        else if (key == "fields")
            for (const Entry& field : in_written_order(*value))
                type.fields.push_back(read_field(field));
        else
            fail(*value, fmt::format("a type has no key '{}'; fields go under [types.{}.fields]", key, type.name));
    if (type.size == 0 || !order || type.fields.empty())
        fail(*entry.second, fmt::format("{} needs a size, a byte order and fields", type.name));
    type.order = *order;
    return type;
}

std::shared_ptr<const Enumeration> read_enumeration(const Entry& entry, bool is_flags) {
    Enumeration names{checked_name(entry), is_flags, {}};
    for (const Entry& enumerator : in_written_order(*entry.second)) {
        const auto parts = one_or_more(*enumerator.second);
        const auto value = wide_number(*parts[0]);
        if (!value || parts.size() > 2)
            fail(*enumerator.second, R"(expected a number, or [number, "meaning"])");
        names.values.push_back({*value, checked_name(enumerator), parts.size() > 1 ? text(*parts[1]) : ""});
    }
    return std::make_shared<const Enumeration>(std::move(names));
}

toml::table parse(const std::string& name, std::string_view toml) {
    try {
        return toml::parse(toml, std::string_view(name));
    } catch (const toml::parse_error& error) {
        fail_at(name, error.source().begin.line, std::string(error.description()));
    }
}

} // namespace

void fail_at(const std::string& file, std::uint32_t line, const std::string& message) {
    throw Error(ProblemKind::malformed, fmt::format("{}:{}: {}", file, line, message));
}

LayoutFile read_layout_file(const std::string& name, std::string_view toml) {
    const toml::table top = parse(name, toml);
    const TypeEntry blank{.file = name, .family = top.contains("family") ? text(top.at("family")) : "user"};
    const auto order = top.contains("order") ? std::optional(byte_order(top.at("order"))) : std::nullopt;
    LayoutFile file;
    for (const auto& [key, value] : in_written_order(top))
        if (key == "types")
            for (const Entry& type : in_written_order(*value))
                file.types.push_back(read_type(type, blank, order));
        else if (key == "enums" || key == "flags")
            for (const Entry& names : in_written_order(*value))
                file.enumerations.push_back(read_enumeration(names, key == "flags"));
        else if (key != "family" && key != "order")
            fail(*value, fmt::format("a layout file has no key '{}'", key));
    return file;
}

} // namespace rdmascope
