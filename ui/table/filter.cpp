#include "table/filter.h"

#include "base/text.h"
#include "model/columns.h"

#include <QRegularExpression>

namespace rdmascope::ui {
namespace {

constexpr int deepest_nesting = 20;
const QStringList comparisons{"=", "==", "!=", "<>", "<", "<=", ">", ">=", "~", "contains"};

struct Token {
    QString text;
    int position = 0;
    bool is_quoted = false;

    bool is(const QString& word) const { return !is_quoted && text.compare(word, Qt::CaseInsensitive) == 0; }
    bool is_end() const { return text.isEmpty() && !is_quoted; }
    bool is_comparison() const { return !is_quoted && comparisons.contains(text.toLower()); }
    bool is_word() const { return is_quoted || (!is_end() && !QString("()=!<>~,&|").contains(text[0])); }
};

/// Ends with an empty token. Inside quotes, a doubled quote is one.
std::vector<Token> tokens_of(const QString& text) {
    static const QRegularExpression token(
        R"re("(?:[^"]|"")*+"|'(?:[^']|'')*+'|[=!<>]=|<>|&&|\|\||[^\s()=!<>~,"'&|][^\s()=!<>~,&]*|\S)re");
    std::vector<Token> tokens;
    for (const QRegularExpressionMatch& match : token.globalMatch(text)) {
        const QString word = match.captured(), first = word.left(1);
        const int position = static_cast<int>(match.capturedStart());
        if (first != "\"" && first != "'")
            tokens.push_back({word, position});
        else if (word.size() > 1)
            tokens.push_back({word.mid(1, word.size() - 2).replace(first + first, first), position, true});
        else
            throw FilterError("This quote is never closed.", position);
    }
    tokens.push_back({{}, static_cast<int>(text.size())});
    return tokens;
}

/// By its whole name, or else by the end of a field's path.
std::vector<const TableColumn*> columns_named(const QString& name, const std::vector<TableColumn>& all) {
    std::vector<const TableColumn*> found;
    for (const TableColumn& column : all) {
        const QString candidate = QString::fromStdString(column.name);
        if (candidate.compare(name, Qt::CaseInsensitive) == 0)
            return {&column};
        if (candidate.endsWith('.' + name, Qt::CaseInsensitive))
            found.push_back(&column);
    }
    return found;
}

QString quoted_if_needed(QString word) {
    static const QRegularExpression plain(R"(^[\w.:/-]+$)");
    const bool is_keyword = QStringList{"and", "or", "not", "null"}.contains(word.toLower());
    return plain.match(word).hasMatch() && !is_keyword ? word : '"' + word.replace('"', "\"\"") + '"';
}

/// Hex text has no padding, so the longer is the greater. Unsigned integers with the top bit set are stored negative.
std::vector<std::string> comparable(const std::string& sql, ValueKind kind) {
    if (kind == ValueKind::wide)
        return {"length(" + sql + ")", sql};
    if (kind == ValueKind::unsigned_integer)
        return {sql + " < 0", sql};
    if (kind == ValueKind::bytes)
        return {"iif(" + sql + " IS NULL, NULL, lower(hex(" + sql + ")))"};
    return {kind == ValueKind::text ? sql + " COLLATE NOCASE" : sql};
}

std::string tuple_of(const std::vector<std::string>& terms) {
    return '(' + terms[0] + (terms.size() > 1 ? ", " + terms[1] : "") + ')';
}

/// The spellings in which a table may show the value.
std::string searchable(const TableColumn& column) {
    if (column.kind == ValueKind::bytes)
        return "hex(" + column.sql + ")";
    if (role::has(column.roles, role::hex))
        return column.sql + " || printf(' 0x%x', " + column.sql + ")";
    return column.sql;
}

class Parser {
public:
    Parser(const QString& text, const std::vector<TableColumn>& all, const std::vector<TableColumn>& shown)
        : tokens_(tokens_of(text)), all_(all), shown_(shown) {}

    Condition parse() {
        if (peek().is_end())
            return {};
        const std::string sql = any_of(0);
        if (!peek().is_end())
            fail(QString("Did not expect “%1” here.").arg(peek().text));
        return {sql, parameters_};
    }

private:
    const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
    [[noreturn]] void fail(const QString& message) const { throw FilterError(message, peek().position); }

    bool take(const char* word) {
        const bool is_there = peek().is(word);
        next_ += is_there ? 1 : 0;
        return is_there;
    }

    void expect(const char* word) {
        if (!take(word))
            fail(QString("Expected “%1” here.").arg(word));
    }

    std::string parameter(Value value) {
        parameters_.push_back(std::move(value));
        return '?' + std::to_string(parameters_.size());
    }

    std::string any_of(int depth) {
        std::string sql = all_of(depth);
        while (take("or") || take("||"))
            sql += " OR " + all_of(depth);
        return '(' + sql + ')';
    }

    std::string all_of(int depth) {
        std::string sql = term(depth);
        while (take("and") || take("&&") || peek().is("(") || (peek().is_word() && !peek().is("or")))
            sql += " AND " + term(depth);
        return sql;
    }

    std::string term(int depth) {
        if (depth > deepest_nesting)
            fail("This is nested too deeply.");
        if (take("not") || take("!"))
            return "NOT " + term(depth + 1);
        if (take("(")) {
            std::string inner = any_of(depth + 1);
            expect(")");
            return inner;
        }
        if (!peek().is_word())
            fail("Expected a column or a word to look for.");
        const bool tests_null = peek(1).is("is") && (peek(2).is("null") || peek(3).is("null"));
        if (peek(1).is_comparison() || tests_null || (peek(1).is("in") && peek(2).is("(")))
            return '(' + test(take_column()) + ')';
        return search(tokens_[next_++].text, shown_);
    }

    const TableColumn& take_column() {
        const auto found = columns_named(peek().text, all_);
        if (found.empty())
            fail(QString("This table has no column “%1”.").arg(peek().text));
        if (found.size() > 1)
            fail(QString("“%1” could be %2 or %3.")
                     .arg(peek().text, one_line(found[0]->name), one_line(found[1]->name)));
        ++next_;
        return *found[0];
    }

    std::string test(const TableColumn& column) {
        if (take("is")) {
            const bool negated = take("not");
            expect("null");
            return column.sql + (negated ? " IS NOT NULL" : " IS NULL");
        }
        if (take("in")) {
            expect("(");
            std::string sql = compare(column, "=");
            while (take(","))
                sql += " OR " + compare(column, "=");
            expect(")");
            return sql;
        }
        if (take("~") || take("contains"))
            return search(take_word(column), {column});
        return compare(column, tokens_[next_++].text.toStdString());
    }

    QString take_word(const TableColumn& column) {
        if (!peek().is_word())
            fail(QString("Expected a value for %1.").arg(one_line(column.title())));
        return tokens_[next_++].text;
    }

    std::string compare(const TableColumn& column, const std::string& comparison) {
        if (peek().is("null"))
            fail("Write “is null” or “is not null”.");
        const std::string value = parameter(take_value(column));
        const ValueKind value_kind = column.kind == ValueKind::bytes ? ValueKind::text : column.kind;
        return tuple_of(comparable(column.sql, column.kind)) + ' ' + comparison + ' ' +
               tuple_of(comparable(value, value_kind));
    }

    Value take_value(const TableColumn& column) {
        const int position = peek().position;
        const QString word = take_word(column);
        if (column.kind == ValueKind::text || column.kind == ValueKind::bytes)
            return word.toStdString();
        bool is_valid = false;
        if (const double real = word.toDouble(&is_valid); is_valid && column.kind == ValueKind::real)
            return real;
        if (const std::int64_t integer = word.toLongLong(&is_valid);
            is_valid && column.kind == ValueKind::signed_integer)
            return integer;
        if (const Number number = parse_number(word.toLower().toStdString()))
            return column.kind == ValueKind::wide ? Value(hex(*number)) : Value(static_cast<std::int64_t>(*number));
        if (column.names)
            for (const Enumerator& known : column.names->values)
                if (word.compare(QString::fromStdString(known.name), Qt::CaseInsensitive) == 0)
                    return static_cast<std::int64_t>(known.value);
        throw FilterError(QString("%1 holds numbers, and “%2” is not one.").arg(one_line(column.title()), word),
                          position);
    }

    std::string search(const QString& word, const std::vector<TableColumn>& columns) {
        QString pattern = word;
        pattern.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
        const std::string like = " LIKE " + parameter('%' + pattern.toStdString() + '%') + " ESCAPE '\\'";
        // A list, since SQLite limits how deep a chain of ORs may be.
        std::string tests;
        for (const TableColumn& column : columns) {
            tests += (tests.empty() ? "" : ", ") + searchable(column) + like;
            if (column.names && !column.names->is_flags)
                for (const Enumerator& known : column.names->values)
                    if (QString::fromStdString(known.name).contains(word, Qt::CaseInsensitive))
                        tests += ", " + column.sql + " = " + std::to_string(static_cast<std::int64_t>(known.value));
        }
        return "coalesce(1 IN (" + tests + "), 0)";
    }

    std::vector<Token> tokens_;
    const std::vector<TableColumn>& all_;
    const std::vector<TableColumn>& shown_;
    std::size_t next_ = 0;
    std::vector<Value> parameters_;
};

QStringList values_of(const TableColumn& column) {
    QStringList words;
    for (const std::string& word : column.seen)
        words << quoted_if_needed(one_line(word));
    if (column.names)
        for (const Enumerator& known : column.names->values)
            words << quoted_if_needed(one_line(known.name));
    return words;
}

} // namespace

Condition parse_filter(const QString& text, const std::vector<TableColumn>& all,
                       const std::vector<TableColumn>& shown) {
    return Parser(text, all, shown).parse();
}

QStringList filter_completions(const QString& before, const std::vector<TableColumn>& all) {
    std::vector<Token> tokens;
    try {
        tokens = tokens_of(before);
    } catch (const FilterError&) {
        return {};
    }
    if (tokens.size() > 2 && tokens[tokens.size() - 2].is_comparison()) {
        const auto found = columns_named(tokens[tokens.size() - 3].text, all);
        return found.size() == 1 ? values_of(*found[0]) : QStringList();
    }
    QStringList names;
    for (const TableColumn& column : all)
        names << one_line(column.name);
    return names;
}

QString filter_clause(std::string_view column, const Value& value) {
    const QString name = quoted_if_needed(one_line(column));
    return is_null(value) ? name + " is null" : name + " = " + quoted_if_needed(QString::fromStdString(to_text(value)));
}

std::string order_terms(const TableColumn& column, bool descending) {
    const char* direction = descending ? " DESC NULLS LAST" : " NULLS LAST";
    // A log's times are text, but mostly numbers.
    std::string terms = column.name == "time" ? "CAST(" + column.sql + " AS REAL)" + direction : "";
    for (const std::string& term : comparable(column.sql, column.kind))
        terms += (terms.empty() ? "" : ", ") + term + direction;
    return terms;
}

} // namespace rdmascope::ui
