#include "model/columns.h"

#include "base/text.h"

#include <algorithm>

namespace rdmascope {
namespace {

void set_detail(NamedValues& details, std::string_view name, Value value) {
    const auto same = std::find_if(details.begin(), details.end(), [&](auto& old) { return old.first == name; });
    if (same == details.end())
        details.emplace_back(name, std::move(value));
    else
        same->second = std::move(value);
}

template <class T>
void assign(std::optional<T>& member, const Value& value) {
    const T* held = std::get_if<T>(&value);
    member = held ? std::optional(*held) : std::nullopt;
}

void assign(Number& member, const Value& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value))
        member = static_cast<std::uint64_t>(*integer);
    else
        member = parse_number(to_text(value));
}

template <class T>
Value as_value(const T& member, unsigned /*roles*/) {
    return member;
}

Value as_value(std::uint64_t member, unsigned roles) {
    return role::has(roles, role::wide) ? Value(hex(member)) : Value(static_cast<std::int64_t>(member));
}

} // namespace

Row::~Row() = default;

void Row::detail(std::string_view name, std::uint64_t value) {
    // Readers of JSON keep numbers in doubles.
    constexpr std::uint64_t largest_exact = 1ULL << 53;
    set_detail(details, name, as_value(value, value > largest_exact ? role::wide : 0));
}

void Row::detail(std::string_view name, std::string_view value) {
    set_detail(details, name, std::string(value));
}

Value column_value(const Row& row, const Column& column) {
    return std::visit([&](auto member) { return row.*member ? as_value(*(row.*member), column.roles) : Value(); },
                      column.member);
}

void set_column(Row& row, const Column& column, const Value& value) {
    std::visit([&](auto member) { assign(row.*member, value); }, column.member);
}

void fill_gaps(Row& row, const Row& other) {
    const auto fill = [&](auto member) {
        if (!(row.*member))
            row.*member = other.*member;
    };
    for (const Column& column : row.table().columns)
        std::visit(fill, column.member);
    if (!row.origin) {
        row.origin = other.origin;
        row.line = other.line;
    }
    for (const auto& [name, value] : other.details)
        if (is_null(value_of(row.details, name)))
            set_detail(row.details, name, value);
    for (Record record : other.records) {
        if (record.origin.empty() && other.origin != row.origin)
            record.origin = other.origin.value_or("");
        row.records.push_back(std::move(record));
    }
}

} // namespace rdmascope
