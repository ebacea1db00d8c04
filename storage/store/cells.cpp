#include "store/cells.h"

#include "base/text.h"

#include <array>

namespace rdmascope {

Value sql_value(const Text& text) {
    return text ? Value(*text) : Value();
}

Value sql_value(Number number) {
    return number ? Value(static_cast<std::int64_t>(*number)) : Value();
}

Text text_of(const Value& value) {
    return is_null(value) ? Text() : to_text(value);
}

Number number_of(const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    if (integer != nullptr)
        return *integer;
    return is_null(value) ? Number() : parse_number(to_text(value));
}

const char* trust_name(Trust trust) {
    return std::array{"actual", "cached", "inferred"}.at(static_cast<std::size_t>(trust));
}

} // namespace rdmascope
