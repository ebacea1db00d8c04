// The form in which a store keeps a layout. Members that have their default value are left out.

#include "base/error.h"
#include "layout/layout.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace rdmascope {
namespace {

using Json = nlohmann::json;
using Enumerations = std::vector<std::shared_ptr<const Enumeration>>;

constexpr std::size_t largest_type = std::size_t{1} << 24;

template <class T>
void put(Json& object, const char* key, const T& value, const T& usual = {}) {
    if (value != usual)
        object[key] = value;
}

ByteOrder order_of(const Json& object) {
    return object.value("big", false) ? ByteOrder::big : ByteOrder::little;
}

const Json& list(const Json& object, const char* key) {
    static const Json none = Json::array();
    return object.contains(key) ? object.at(key) : none;
}

Json write_enumeration(const Enumeration& names) {
    Json json{{"name", names.name}, {"flags", names.is_flags}};
    for (const Enumerator& each : names.values)
        json["values"].push_back(Json::array({each.value, each.name, each.meaning}));
    return json;
}

std::shared_ptr<const Enumeration> read_enumeration(const Json& json) {
    Enumeration names{json.at("name"), json.at("flags"), {}};
    for (const Json& each : list(json, "values"))
        names.values.push_back({each.at(0), each.at(1), each.at(2)});
    return std::make_shared<const Enumeration>(std::move(names));
}

Json write_derivation(const Derivation& derivation) {
    Json json{{"add", derivation.add}, {"pow2", derivation.power_of_two}};
    for (const Derivation::Piece& piece : derivation.pieces)
        json["pieces"].push_back({{"bit", piece.bit},
                                  {"width", piece.width},
                                  {"big", piece.order == ByteOrder::big},
                                  {"shift", piece.shift}});
    return json;
}

Derivation read_derivation(const Json& json) {
    Derivation derivation{{}, json.at("add"), json.at("pow2")};
    for (const Json& piece : list(json, "pieces"))
        derivation.pieces.push_back({piece.at("bit"), piece.at("width"), order_of(piece), piece.at("shift")});
    return derivation;
}

std::size_t enumeration_index(Enumerations& seen, const std::shared_ptr<const Enumeration>& names) {
    const auto index = static_cast<std::size_t>(std::find(seen.begin(), seen.end(), names) - seen.begin());
    if (index == seen.size())
        seen.push_back(names);
    return index;
}

Json write_field(const Field& field, Enumerations& enumerations) {
    Json json{{"path", field.path}, {"bit", field.bit}, {"width", field.width}};
    put(json, "count", field.count, 1U);
    put(json, "big", field.order == ByteOrder::big);
    put(json, "format", format_name(field.format), format_name(FieldFormat::decimal));
    put(json, "unit", field.unit);
    put(json, "meaning", field.meaning);
    put(json, "reserved", field.reserved);
    put(json, "moving", field.moving);
    put(json, "of", field.part_of);
    if (field.names)
        json["enum"] = enumeration_index(enumerations, field.names);
    for (const ArmCondition& arm : field.active_when)
        json["when"].push_back({{"selector", arm.selector}, {"values", arm.values}, {"negated", arm.negated}});
    if (field.derivation)
        json["from"] = write_derivation(*field.derivation);
    return json;
}

Field read_field(const Json& json, const Enumerations& enumerations) {
    Field field{.path = json.at("path"),
                .bit = json.at("bit"),
                .width = json.at("width"),
                .count = json.value("count", 1U),
                .order = order_of(json),
                .format = format_named(json.value("format", "decimal")).value_or(FieldFormat::hex),
                .unit = json.value("unit", ""),
                .meaning = json.value("meaning", ""),
                .reserved = json.value("reserved", false),
                .moving = json.value("moving", false),
                .part_of = json.value("of", "")};
    if (json.contains("enum"))
        field.names = enumerations.at(json.at("enum").get<std::size_t>());
    for (const Json& arm : list(json, "when"))
        field.active_when.push_back({arm.at("selector"), arm.at("values"), arm.at("negated")});
    if (json.contains("from"))
        field.derivation = read_derivation(json.at("from"));
    return field;
}

LayoutPtr read_layout(const Json& json) {
    Enumerations enumerations;
    for (const Json& names : list(json, "enums"))
        enumerations.push_back(read_enumeration(names));
    std::vector<Field> fields;
    for (const Json& field : list(json, "fields"))
        fields.push_back(read_field(field, enumerations));
    const std::size_t size = json.at("size");
    if (size > largest_type)
        throw std::out_of_range("the type is too large");
    return std::make_shared<const Layout>(json.at("name"), json.at("family"), size, json.at("meaning"),
                                          std::move(fields));
}

} // namespace

std::string layout_to_json(const Layout& layout) {
    Json json{{"name", layout.name()}, {"family", layout.family()}, {"size", layout.size()}};
    json["meaning"] = layout.meaning();
    Enumerations enumerations;
    for (const Field& field : layout.fields())
        json["fields"].push_back(write_field(field, enumerations));
    for (const auto& names : enumerations)
        json["enums"].push_back(write_enumeration(*names));
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

LayoutPtr layout_from_json(std::string_view json) {
    try {
        return read_layout(Json::parse(json));
    } catch (const std::exception& fault) {
        throw Error(ProblemKind::malformed, std::string("a stored layout is damaged: ") + fault.what());
    }
}

} // namespace rdmascope
