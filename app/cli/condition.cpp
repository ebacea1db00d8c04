#include "cli/condition.h"

#include "base/text.h"
#include "model/columns.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace rdmascope {
namespace {

/// Writes each number in `literals`, quoted or not, as text or as an integer.
std::string rewritten(const std::string& literals, bool as_text) {
    static const RE2 literal(R"((?i)([^'\w]*)('[^']*'|\w+))");
    std::string result;
    re2::StringPiece rest = literals;
    for (std::string before, word; RE2::Consume(&rest, literal, &before, &word);) {
        const Number number = parse_number(word.starts_with('\'') ? word.substr(1, word.size() - 2) : word);
        result += before + (!number ? word : as_text ? "'" + hex(*number) + "'" : hex(*number));
    }
    return result + std::string(rest);
}

std::string comparison(const ColumnInfo& column, const std::string& relation, const std::string& literals) {
    static const RE2 ordering("(?i)[<>]=?|.*between");
    const std::string& name = column.name;
    const bool is_wide = role::has(column.roles, role::wide);
    if (!is_wide || !RE2::FullMatch(relation, ordering))
        return fmt::format("{} {} {}", quoted_name(name), relation, rewritten(literals, is_wide));
    if (!role::has(column.roles, role::address))
        throw Failure(fmt::format("--where: {} is stored as text, so it can only be compared with =, != or IN", name));
    return fmt::format("{}_int {} {}", name, relation, rewritten(literals, false));
}

} // namespace

std::string with_stored_literals(const std::string& condition, const TableInfo& table) {
    const std::string number = R"((?:'\w+'|\d\w*\b))";
    const RE2 compared(fmt::format(R"re((?i)("[^"]+"|\w+\b)\s*(==?|!=|<>|[<>]=?|(?:not\s+)?(?:in|between))\s*)re"
                                   R"re((\(\s*{0}(?:\s*,\s*{0})*\s*\)|{0}(?:\s+and\s+{0})?))re",
                                   number));
    static const RE2 other(R"re((?s)('[^']*'|"[^"]*"|\w+|.))re");
    std::string result;
    re2::StringPiece rest = condition;
    for (std::string name, relation, literals, word; !rest.empty();) {
        re2::StringPiece after = rest;
        const bool compares = RE2::Consume(&after, compared, &name, &relation, &literals);
        std::erase(name, '"');
        const ColumnInfo* column = compares ? table.column(name) : nullptr;
        if (column != nullptr && (column->roles & (role::wide | role::hex)) != 0) {
            result += comparison(*column, relation, literals);
            rest = after;
        } else if (RE2::Consume(&rest, other, &word)) {
            result += word;
        } else {
            break;
        }
    }
    return result + std::string(rest);
}

} // namespace rdmascope
