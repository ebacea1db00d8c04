#include "base/text.h"
#include "cli/terminal.h"
#include "commands/commands.h"
#include "layout/catalog.h"

#include <algorithm>
#include <fmt/core.h>
#include <map>

namespace rdmascope {
namespace {

Value text_or_null(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

std::string selector_value(const Layout& layout, const ArmCondition& arm, std::uint64_t value) {
    if (const Field* selector = layout.find(arm.selector); selector != nullptr && selector->names)
        for (const Enumerator& each : selector->names->values)
            if (each.value == value)
                return each.name;
    return std::to_string(value);
}

/// "opcode is SEND or SEND_IMM"
std::string condition_text(const Layout& layout, const Field& field) {
    std::string text;
    for (const ArmCondition& arm : field.active_when) {
        text += fmt::format("{}{} is {}", text.empty() ? "" : " and ", arm.selector, arm.negated ? "not " : "");
        for (std::size_t i = 0; i < arm.values.size(); ++i)
            text += (i == 0 ? "" : " or ") + selector_value(layout, arm, arm.values[i]);
    }
    return text;
}

void print_fields_as_json(const Layout& layout) {
    for (const Field& field : layout.fields())
        print_line(to_json(NamedValues{{"field", field.path},
                                       {"bit", field.derivation ? Value() : std::int64_t{field.bit}},
                                       {"width", std::int64_t{field.width}},
                                       {"count", std::int64_t{field.count}},
                                       {"order", field.order == ByteOrder::big ? "big" : "little"},
                                       {"part_of", text_or_null(field.part_of)},
                                       {"enum", field.names ? Value(field.names->name) : Value()},
                                       {"unit", text_or_null(field.unit)},
                                       {"when", text_or_null(condition_text(layout, field))},
                                       {"meaning", text_or_null(field.meaning)}}));
}

std::string description(const Layout& layout, const Field& field) {
    std::string text = field.meaning;
    const auto remark = [&](std::string_view words) { text += fmt::format("{}({})", text.empty() ? "" : " ", words); };
    if (!field.unit.empty())
        remark(field.unit);
    if (field.names)
        remark(field.names->name);
    if (!field.active_when.empty())
        remark("if " + condition_text(layout, field));
    return text;
}

void print_enumeration(const Enumeration& names) {
    print_line();
    print_line(paint(names.name, Colour::bold));
    for (const Enumerator& each : names.values)
        print_line(fmt::format("  {:>6}  {}{}", names.is_flags ? hex(each.value) : std::to_string(each.value),
                               paint(each.name), each.meaning.empty() ? "" : ": " + paint(each.meaning)));
}

void print_fields(const Layout& layout) {
    print_line(paint(fmt::format("{}, {} bytes: {}", layout.name(), layout.size(), layout.meaning()), Colour::bold));
    TablePrinter table({"field", "byte", "bit", "width", "meaning"}, false);
    std::map<std::string, const Enumeration*> enumerations;
    for (const Field& field : layout.fields()) {
        const std::string width =
            std::to_string(field.width) + (field.count > 1 ? fmt::format(" x {}", field.count) : "");
        const std::string path = (field.part_of.empty() ? "" : "  ") + field.path;
        if (field.derivation)
            table.add({path, {}, {}, "derived", description(layout, field)});
        else
            table.add({path, std::int64_t{field.bit / 8}, std::int64_t{field.bit}, width, description(layout, field)});
        if (field.names)
            enumerations[field.names->name] = field.names.get();
    }
    table.finish();
    for (const auto& named : enumerations)
        print_enumeration(*named.second);
}

void print_types(const std::vector<LayoutPtr>& layouts, bool as_json) {
    TablePrinter table({"type", "family", "bytes", "meaning"}, as_json);
    for (const LayoutPtr& layout : layouts)
        table.add({layout->name(), layout->family(), static_cast<std::int64_t>(layout->size()), layout->meaning()});
    table.finish();
}

class TypesCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"TYPE", &name_, "A type, to see its fields; or a family, to list only its types"},
                {"--json", &json_, "Print one JSON object for each type or field"}};
    }

    int run() override {
        if (!find_layout(name_)) {
            std::vector<LayoutPtr> layouts = all_layouts();
            std::erase_if(layouts, [&](const LayoutPtr& each) { return !name_.empty() && each->family() != name_; });
            if (!layouts.empty()) {
                print_types(layouts, json_);
                return exit_status::done;
            }
        }
        (json_ ? print_fields_as_json : print_fields)(*layout_named(name_));
        return exit_status::done;
    }

private:
    std::string name_;
    bool json_ = false;
};

} // namespace

CommandInfo types_command() {
    return {"types", "List the structs that can be decoded, or one's fields",
            "rdmascope types\n"
            "rdmascope types hns\n"
            "rdmascope types mlx5_qpc\n"
            "rdmascope types --layouts my-layouts acme_wqe",
            make_command<TypesCommand>};
}

} // namespace rdmascope
