#pragma once
// Between the members of a row and the cells of SQL.

#include "model/row.h"

namespace rdmascope {

Value sql_value(const Text& text);
Value sql_value(Number number);
Text text_of(const Value& value);
Number number_of(const Value& value);

/// As the column `_trust` spells it.
const char* trust_name(Trust trust);

} // namespace rdmascope
