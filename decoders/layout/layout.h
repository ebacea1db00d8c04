#pragma once
// A Layout is one struct type, flattened to fields with dotted paths; the field tree follows from the paths.
// It is plain, self-contained data: layout files and a kernel's types both become one, and a store keeps a copy.

#include "base/value.h"

#include <memory>
#include <optional>

namespace rdmascope {

struct Enumerator {
    std::uint64_t value = 0;
    std::string name;
    std::string meaning;
};

struct Enumeration {
    std::string name;
    bool is_flags = false; ///< The values are masks, and several can be set.
    std::vector<Enumerator> values;
};

/// How people read a field. JSON and the store depend only on its width and count.
enum class FieldFormat : std::uint8_t { decimal, signed_decimal, hex, text, gid, mac };

/// The spellings in layout files and stores.
std::string_view format_name(FieldFormat format);
std::optional<FieldFormat> format_named(std::string_view name);

/// A union arm is active when the field at `selector` holds one of `values` (or none of them, if `negated`).
struct ArmCondition {
    std::string selector;
    std::vector<std::uint64_t> values;
    bool negated = false;
};

/// A value put together from other bits: the sum of the pieces and `add`, then 1 << that if `power_of_two`.
struct Derivation {
    struct Piece {
        std::uint32_t bit = 0;
        std::uint32_t width = 0;
        ByteOrder order = ByteOrder::little;
        std::uint32_t shift = 0;
    };
    std::vector<Piece> pieces;
    std::uint64_t add = 0;
    bool power_of_two = false;
};

struct Field {
    std::string path;
    std::uint32_t bit = 0;   ///< As for `read_bits`.
    std::uint32_t width = 0; ///< Of one element, at most 64.
    std::uint32_t count = 1;
    ByteOrder order = ByteOrder::little;
    FieldFormat format = FieldFormat::decimal;
    std::shared_ptr<const Enumeration> names;
    std::string unit;
    std::string meaning;
    bool reserved = false;
    bool moving = false;                   ///< Changes all the time on a healthy host.
    std::string part_of;                   ///< The path of the packed word that this is a named part of.
    std::vector<ArmCondition> active_when; ///< One for each enclosing union whose selector is known.
    std::optional<Derivation> derivation;  ///< If set, `bit` is unused.
};

class Layout {
public:
    /// Throws a `malformed` Error if a field lies outside `size` or two paths differ only in case.
    Layout(std::string name, std::string family, std::size_t size, std::string meaning, std::vector<Field> fields);

    const std::string& name() const { return name_; }
    const std::string& family() const { return family_; }
    std::size_t size() const { return size_; }
    const std::string& meaning() const { return meaning_; }
    const std::vector<Field>& fields() const { return fields_; }

    const Field* find(std::string_view path) const;

private:
    std::size_t slot_of(std::string_view path) const;

    std::string name_;
    std::string family_;
    std::size_t size_;
    std::string meaning_;
    std::vector<Field> fields_;
    std::vector<std::uint32_t> slots_; ///< A hash table of the paths: an index into `fields_` plus one, or zero.
};

using LayoutPtr = std::shared_ptr<const Layout>;

/// The form in which a store keeps a layout. Reading checks it as untrusted input.
std::string layout_to_json(const Layout& layout);
LayoutPtr layout_from_json(std::string_view json);

} // namespace rdmascope
