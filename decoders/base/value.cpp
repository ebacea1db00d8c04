#include "base/value.h"

#include "base/text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace rdmascope {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Value from_json(const Json& json) {
    if (json.is_number_integer())
        return json.get<std::int64_t>();
    if (json.is_number())
        return json.get<double>();
    if (json.is_string())
        return json.get<std::string>();
    return json.is_null() ? Value() : dump(json);
}

} // namespace

std::string to_text(const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        return std::to_string(*integer);
    if (const auto* text = std::get_if<std::string>(&value))
        return *text;
    if (const auto* real = std::get_if<double>(&value))
        return fmt::format("{}", *real);
    if (const auto* bytes = std::get_if<Buffer>(&value))
        return hex_bytes(*bytes);
    return {};
}

std::string to_json(const Value& value) {
    if (std::holds_alternative<std::int64_t>(value))
        return to_text(value);
    if (const auto* real = std::get_if<double>(&value))
        return dump(*real);
    return is_null(value) ? "null" : dump(to_text(value));
}

std::string to_json(const NamedValues& values) {
    std::string text = "{";
    for (const auto& [name, value] : values)
        text += fmt::format("{}{}: {}", text.size() > 1 ? ", " : "", dump(name), to_json(value));
    return text + "}";
}

NamedValues named_values(std::string_view json) {
    constexpr int deepest = 32;
    const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth < deepest; };
    const Json object = Json::parse(json, shallow, false);
    NamedValues values;
    if (object.is_object())
        for (const auto& member : object.items())
            values.emplace_back(member.key(), from_json(member.value()));
    return values;
}

const Value& value_of(const NamedValues& values, std::string_view name) {
    static const Value null;
    for (const auto& named : values)
        if (named.first == name)
            return named.second;
    return null;
}

} // namespace rdmascope
