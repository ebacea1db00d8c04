#pragma once
// One cell of a table, one field of a record or one side of a change. Empty means "not known", never zero.

#include "base/bytes.h"

#include <variant>

namespace rdmascope {

/// The five storage classes of SQL. Integers of 64 bits are two's complement.
using Value = std::variant<std::monostate, std::int64_t, double, std::string, Buffer>;

inline bool is_null(const Value& value) {
    return value.index() == 0;
}

/// Decimal, text as it is, bytes as hex, and nothing for null. Not yet safe for a terminal: see `printable`.
std::string to_text(const Value& value);

/// As JSON; bytes are a hex string.
std::string to_json(const Value& value);

/// Named values that keep their order.
using NamedValues = std::vector<std::pair<std::string, Value>>;

/// One JSON object on one line.
std::string to_json(const NamedValues& values);

/// The members of a JSON object, nested ones as their JSON text. Anything else gives none.
NamedValues named_values(std::string_view json);

/// The value of that name, or null.
const Value& value_of(const NamedValues& values, std::string_view name);

} // namespace rdmascope
