#pragma once
// The filter language, turned into SQL. What the user typed only ever reaches SQLite as a parameter.
//   state = ERR and (pid = 114 or comm ~ ping)     status != SUCCESS     qpn in (17, 0x12)     pid is null     timeout
// A word by itself is looked for in every column that is shown.

#include "table/columns.h"

namespace rdmascope::ui {

struct Condition {
    std::string sql = "1";
    std::vector<Value> parameters;
};

class FilterError : public Failure {
public:
    FilterError(const QString& message, int where) : Failure(message.toStdString()), position(where) {}
    int position;
};

/// Throws a FilterError.
Condition parse_filter(const QString& text, const std::vector<TableColumn>& all, const std::vector<TableColumn>& shown);

/// The words that could follow `before`, the filter up to the word being typed.
QStringList filter_completions(const QString& before, const std::vector<TableColumn>& all);

/// "device = rxe0", quoted where need be.
QString filter_clause(std::string_view column, const Value& value);

/// The terms of an ORDER BY that puts a column's values in their natural order.
std::string order_terms(const TableColumn& column, bool descending);

} // namespace rdmascope::ui
