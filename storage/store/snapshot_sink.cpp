#include "store/snapshot_sink.h"

#include "base/text.h"
#include "model/columns.h"
#include "store/record_ids.h"

namespace rdmascope {
namespace {

Value origin_of(const Record& record, const Row& row) {
    if (!record.origin.empty())
        return record.origin;
    return row.origin && row.line ? *row.origin + ':' + std::to_string(*row.line) : sql_value(row.origin);
}

} // namespace

SnapshotSink::SnapshotSink(Database& database, SnapshotId id, SnapshotInfo info, bool is_new)
    : database_(database), id_(id), info_(std::move(info)), is_new_(is_new) {}

SnapshotId SnapshotSink::previous_snapshot() {
    if (!is_new_)
        return 0;
    return database_.integer("SELECT max(id) FROM snapshots WHERE id < ? AND host IS ?", {id_, sql_value(info_.host)});
}

SnapshotSink::Destination SnapshotSink::open(const TableDefinition& definition, std::size_t compared_columns) {
    const StoredTable stored = database_.schema().ensure(definition);
    std::vector<std::string> names;
    for (const ColumnDefinition& column : definition.columns)
        names.push_back(column.name);
    std::vector<std::string> compared = names;
    compared.resize(compared_columns);
    TableWriter& table =
        tables_.try_emplace(stored.name, database_, stored, compared, id_, previous_snapshot()).first->second;
    return {&table, table.prepare_insert(names)};
}

RowId SnapshotSink::add_record(const Record& record, const Row& row, const Value& device, const Value& owner) {
    Destination& destination = for_records_[record.layout];
    if (!destination.insert) {
        destination = open(struct_table(*record.layout), own_struct_columns);
        destination.layout_id = database_.schema().layout_id(*record.layout);
    }
    std::vector<Value>& values = record_values_;
    values.clear();
    values.emplace_back(destination.layout_id);
    values.emplace_back(record.bytes);
    values.push_back(origin_of(record, row));
    values.emplace_back(trust_name(record.trust));
    values.push_back(device);
    values.push_back(owner);
    if (const std::optional<RowId> shared = destination.table->share(values))
        return *shared;
    for (const Field& field : record.layout->fields())
        if (has_column(field))
            values.push_back(stored_value(field, record.bytes));
    return destination.table->insert(*destination.insert, values);
}

void SnapshotSink::add(const Row& row) {
    const Table& table = row.table();
    Destination& destination = for_rows_[&table];
    if (!destination.insert) {
        const TableDefinition definition = neutral_table(table);
        destination = open(definition, definition.columns.size());
    }
    std::vector<Value>& values = row_values_;
    values.clear();
    Value device;
    Value owner;
    for (const Column& column : table.columns) {
        const Value& value = values.emplace_back(column_value(row, column));
        if (row.records.empty() || !role::has(column.roles, role::key) || is_null(value))
            continue;
        if (std::string_view(column.name) == "device")
            device = value;
        else if (role::has(column.roles, role::id))
            owner = std::string(column.name) + ' ' + to_text(value);
    }
    for (const Column& column : table.columns)
        if (role::has(column.roles, role::address))
            values.push_back(sql_value(row.*std::get<Number Row::*>(column.member)));
    std::vector<RowId> records;
    records.reserve(row.records.size());
    for (const Record& record : row.records)
        records.push_back(add_record(record, row, device, owner));
    values.push_back(sql_value(row.origin));
    values.push_back(sql_value(row.line));
    values.push_back(row.details.empty() ? Value() : to_json(row.details));
    values.push_back(records.empty() ? Value() : records.front());
    values.push_back(more_records_value(records));
    if (!destination.table->share(values))
        destination.table->insert(*destination.insert, values);
}

void SnapshotSink::finish() {
    for (auto& [name, table] : tables_)
        table.finish();
    database_
        .cached("UPDATE snapshots SET source = ?, kind = ?, host = ?, kernel = ?, taken_at = ?, uptime = ?, note = ?, "
                "fingerprint = coalesce(?, lower(hex(randomblob(16)))) WHERE id = ?")
        .run({info_.source, sql_value(info_.kind), sql_value(info_.host), sql_value(info_.kernel),
              sql_value(info_.taken_at), info_.uptime ? Value(*info_.uptime) : Value(), sql_value(info_.note),
              sql_value(info_.fingerprint), id_});
}

} // namespace rdmascope
