// From the lines of one type to its flat list of fields.

#include "base/error.h"
#include "layout/layout_file.h"

#include <algorithm>
#include <bit>
#include <fmt/core.h>

namespace rdmascope {
namespace {

constexpr std::size_t most_fields = 20'000;

bool is_filler_name(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('.') + 1);
    return name.starts_with("reserved") || name.starts_with("rsv") || name.starts_with("padding") ||
           name.starts_with("noname");
}

bool is_within(std::string_view path, std::string_view group) {
    return path.starts_with(group) &&
           (path.size() == group.size() || path[group.size()] == '.' || path[group.size()] == '[');
}

/// A nested type's field as its outer type sees it.
Field moved(Field field, const std::string& prefix, std::uint32_t bits) {
    field.path.insert(0, prefix);
    field.bit += bits;
    if (!field.part_of.empty())
        field.part_of.insert(0, prefix);
    for (ArmCondition& arm : field.active_when)
        arm.selector.insert(0, prefix);
    if (field.derivation)
        for (Derivation::Piece& piece : field.derivation->pieces)
            piece.bit += bits;
    return field;
}

/// Enough bits for the largest value that can come out.
std::uint32_t derived_width(const Derivation& derivation, std::uint32_t bits) {
    if (bits >= 63)
        return 64;
    const std::uint64_t largest = (std::uint64_t{1} << bits) - 1 + derivation.add;
    return derivation.power_of_two ? std::min<std::uint64_t>(largest + 1, 64) : std::bit_width(largest);
}

class Flattener {
public:
    Flattener(const TypeEntry& type, const LayoutScope& scope) : type_(type), scope_(scope) {}

    LayoutPtr run() {
        std::vector<std::vector<std::size_t>> fields_of_line;
        for (const FieldLine& line : type_.fields) {
            line_ = &line;
            for (const std::size_t index : fields_of_line.emplace_back(place()))
                describe(fields_[index]);
        }
        // A selector may come after the arms that it chooses between.
        for (std::size_t i = 0; i < type_.fields.size(); ++i) {
            line_ = &type_.fields[i];
            for (const ArmLine& arm : line_->arms)
                for (const std::size_t index : fields_of_line[i])
                    fields_[index].active_when.push_back(condition(arm));
        }
        inherit_conditions();
        try {
            return std::make_shared<const Layout>(type_.name, type_.family, type_.size, type_.meaning,
                                                  std::move(fields_));
        } catch (const Error& error) {
            fail_at(type_.file, type_.line, error.what());
        }
    }

private:
    [[noreturn]] void fail(const std::string& message) const {
        fail_at(type_.file, line_->line, fmt::format("{}.{}: {}", type_.name, line_->name, message));
    }

    std::size_t integer_index(const std::string& path) const {
        for (std::size_t index = 0; index < fields_.size(); ++index)
            if (fields_[index].path == path && fields_[index].count == 1)
                return index;
        fail(fmt::format("there is no integer field '{}' to refer to", path));
    }

    /// Adds the line's fields, and returns those that its description applies to.
    std::vector<std::size_t> place() {
        const FieldLine& line = *line_;
        if (line.bit.has_value() + !line.of.empty() + !line.from.empty() > 1)
            fail("give only one of 'bit', 'of' and 'from'");
        const std::size_t first = fields_.size();
        if (!line.of.empty())
            add_part();
        else if (!line.from.empty())
            add_derived();
        else if (line.bit && !line.type.empty())
            add_nested(*line.bit);
        else if (line.bit)
            add_plain(*line.bit);
        std::vector<std::size_t> indices;
        const bool refines = first == fields_.size();
        for (std::size_t index = refines ? 0 : first; index < fields_.size(); ++index)
            if (!refines || is_within(fields_[index].path, line.name))
                indices.push_back(index);
        if (indices.empty() || (refines && (line.width != 0 || !line.type.empty())))
            fail("needs 'bit', 'of' or 'from'");
        return indices;
    }

    void check_room(std::uint64_t bit, std::uint64_t bits) const {
        if (bit + bits > std::uint64_t{type_.size} * 8)
            fail(fmt::format("ends at bit {}, outside the type's {} bytes", bit + bits, type_.size));
    }

    void add(Field field) {
        field.path = line_->name;
        field.reserved = is_filler_name(field.path);
        field.format = field.width > 32 || field.reserved ? FieldFormat::hex : FieldFormat::decimal;
        fields_.push_back(std::move(field));
    }

    void add_plain(std::uint32_t bit) {
        Field field{.bit = bit, .width = line_->width, .count = line_->count.value_or(1)};
        field.order = line_->order.value_or(type_.order);
        if (field.width == 0)
            fail("needs 'width' or 'type'");
        check_room(bit, std::uint64_t{field.width} * field.count);
        if (field.order != type_.order && (bit % 8 != 0 || field.width % 8 != 0))
            fail("a field with its own byte order must be whole bytes");
        if (field.width > 64) {
            if (field.width % 8 != 0)
                fail("a field of more than 64 bits must be whole bytes; split it");
            field.count *= field.width / 8;
            field.width = 8;
        }
        add(std::move(field));
    }

    void add_nested(std::uint32_t bit) {
        const LayoutPtr inner = scope_.type(line_->type);
        if (!inner)
            fail(fmt::format("unknown type '{}'", line_->type));
        const std::uint32_t count = line_->count.value_or(1);
        const auto stride = static_cast<std::uint32_t>(inner->size() * 8);
        check_room(bit, std::uint64_t{stride} * count);
        if (fields_.size() + inner->fields().size() * count > most_fields)
            fail(fmt::format("a type can have at most {} fields", most_fields));
        for (std::uint32_t i = 0; i < count; ++i) {
            const std::string prefix = line_->count ? fmt::format("{}[{}].", line_->name, i) : line_->name + '.';
            for (const Field& field : inner->fields())
                fields_.push_back(moved(field, line_->is_inline ? "" : prefix, bit + i * stride));
        }
    }

    void add_part() {
        const Field& word = fields_[integer_index(line_->of)];
        const std::uint32_t end = line_->shift + line_->width;
        if (word.derivation || line_->width == 0 || end > word.width)
            fail(fmt::format("needs a 'shift' and 'width' within the {} bits of {}", word.width, word.path));
        const std::uint32_t bit = word.bit + (word.order == ByteOrder::big ? word.width - end : line_->shift);
        add({.bit = bit, .width = line_->width, .order = word.order, .part_of = word.path});
    }

    void add_derived() {
        Derivation derivation{{}, line_->add, line_->pow2};
        std::uint32_t bits = line_->shift;
        for (const std::string& path : line_->from) {
            const Field& source = fields_[integer_index(path)];
            if (source.derivation || bits >= 64)
                fail(fmt::format("cannot be derived from '{}', which is derived or would lie beyond 64 bits", path));
            derivation.pieces.push_back({source.bit, source.width, source.order, bits});
            bits += source.width;
        }
        add({.width = derived_width(derivation, bits), .order = type_.order, .derivation = derivation});
        if (derivation.power_of_two)
            fields_.back().format = FieldFormat::decimal;
    }

    void describe(Field& field) const {
        const FieldLine& line = *line_;
        field.reserved = line.reserved.value_or(field.reserved);
        field.moving = field.moving || line.moving;
        // What is said of a group only fills in for members that have no meaning of their own.
        if (!line.meaning.empty() && (field.path == line.name || (field.meaning.empty() && !field.reserved)))
            field.meaning = line.meaning;
        if (!line.unit.empty())
            field.unit = line.unit;
        if (!line.enumeration.empty()) {
            field.names = scope_.enumeration(line.enumeration);
            if (!field.names)
                fail(fmt::format("unknown enum '{}'", line.enumeration));
            if (field.names->is_flags)
                field.format = FieldFormat::hex;
        }
        field.format = line.format.value_or(field.format);
    }

    std::uint64_t enumerator(const Field& selector, const std::string& name) const {
        if (selector.names)
            for (const Enumerator& each : selector.names->values)
                if (each.name == name)
                    return each.value;
        fail(fmt::format("{} has no value named '{}'", selector.path, name));
    }

    ArmCondition condition(const ArmLine& arm) const {
        const Field& selector = fields_[integer_index(arm.selector)];
        ArmCondition result{arm.selector, {}, arm.negated};
        for (const auto& value : arm.values) {
            const auto* name = std::get_if<std::string>(&value);
            result.values.push_back(name ? enumerator(selector, *name) : std::get<std::uint64_t>(value));
        }
        return result;
    }

    /// A part or a derived value is in the arm that its source is in.
    void inherit_conditions() {
        for (const FieldLine& line : type_.fields) {
            const std::string& source = line.from.empty() ? line.of : line.from.front();
            if (source.empty())
                continue;
            Field& field = fields_[integer_index(line.name)];
            if (field.active_when.empty())
                field.active_when = fields_[integer_index(source)].active_when;
        }
    }

    const TypeEntry& type_;
    const LayoutScope& scope_;
    const FieldLine* line_ = nullptr;
    std::vector<Field> fields_;
};

} // namespace

LayoutPtr flatten(const TypeEntry& type, const LayoutScope& scope) {
    return Flattener(type, scope).run();
}

} // namespace rdmascope
