#include "diff/fields.h"

#include "base/text.h"
#include "model/columns.h"

#include <algorithm>

namespace rdmascope {
namespace {

class FieldComparison {
public:
    FieldComparison(const Change& object, bool hide_moving) : object_(object), hide_moving_(hide_moving) {}

    void compare_columns(const TableInfo& table, const NamedValues& before, const NamedValues& after) {
        for (const ColumnInfo& column : table.columns) {
            if (role::has(column.roles, role::incidental) || (hide_moving_ && role::has(column.roles, role::moving)))
                continue;
            const Value& old_value = value_of(before, column.name);
            const Value& new_value = value_of(after, column.name);
            if (old_value == new_value)
                continue;
            if (column.name == "details") {
                compare_details(named_values(to_text(old_value)), named_values(to_text(new_value)));
                continue;
            }
            Change& change = add(column.name, old_value, new_value);
            const auto* from = std::get_if<std::int64_t>(&old_value);
            const auto* to = std::get_if<std::int64_t>(&new_value);
            // A counter that fell was reset, and by how much it rose since is not known.
            if (role::has(column.roles, role::counter) && from && to && std::uint64_t(*to) > std::uint64_t(*from))
                change.delta = static_cast<double>(std::uint64_t(*to) - std::uint64_t(*from));
        }
    }

    /// Records pair by type, and those of one type in order.
    void compare_records(const std::vector<Record>& before, std::vector<Record> after) {
        for (const Record& old_record : before) {
            const std::string& type = old_record.layout->name();
            const auto partner =
                std::find_if(after.begin(), after.end(), [&](const Record& one) { return one.layout->name() == type; });
            if (partner == after.end()) {
                add("records", type, {});
                continue;
            }
            if (old_record.bytes != partner->bytes || old_record.layout != partner->layout)
                compare_record(old_record, *partner);
            after.erase(partner);
        }
        for (const Record& unpaired : after)
            add("records", {}, unpaired.layout->name());
    }

    std::vector<Change> take() { return std::move(changes_); }

private:
    Change& add(const std::string& field, Value before, Value after) {
        Change& change = changes_.emplace_back(object_);
        change.field = field;
        change.before = std::move(before);
        change.after = std::move(after);
        return change;
    }

    void compare_details(const NamedValues& before, const NamedValues& after) {
        for (const auto& [name, value] : before)
            if (value != value_of(after, name))
                add("details." + name, value, value_of(after, name));
        for (const auto& [name, value] : after)
            if (!is_null(value) && is_null(value_of(before, name)))
                add("details." + name, {}, value);
    }

    /// The layouts can differ: they may come from two kernels or two releases. A field that one lacks did not change.
    void compare_record(const Record& before, const Record& after) {
        for (const Field& old_field : before.layout->fields()) {
            const Field* new_field = after.layout->find(old_field.path);
            if (new_field == nullptr || (hide_moving_ && old_field.moving))
                continue;
            Value old_value = public_value(old_field, before.bytes);
            Value new_value = public_value(*new_field, after.bytes);
            if (old_value == new_value || (!is_active(before, old_field) && !is_active(after, *new_field)))
                continue;
            Change& change = add(old_field.path, std::move(old_value), std::move(new_value));
            change.record_type = before.layout->name();
            change.before_name = value_name(old_field, before.bytes);
            change.after_name = value_name(*new_field, after.bytes);
        }
    }

    const Change& object_;
    bool hide_moving_;
    std::vector<Change> changes_;
};

} // namespace

std::vector<Change> changed_fields(const TableInfo& table, const RowContent& before, const RowContent& after,
                                   const Change& object, bool hide_moving) {
    FieldComparison comparison(object, hide_moving);
    if (!table.is_struct)
        comparison.compare_columns(table, before.cells, after.cells);
    comparison.compare_records(before.records, after.records);
    return comparison.take();
}

} // namespace rdmascope
