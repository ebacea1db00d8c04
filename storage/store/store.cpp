#include "store/store.h"

#include "model/columns.h"
#include "store/record_ids.h"
#include "store/schema.h"

#include <algorithm>
#include <cstring>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace rdmascope {
namespace {

std::string column_list(const TableInfo& table) {
    std::string list;
    for (const ColumnInfo& column : table.columns)
        list += (list.empty() ? "" : ", ") + quoted_name(column.name);
    return list;
}

std::vector<Value> cells_of(Database& database, const StoredTable& table, const std::string& columns, RowId row) {
    return database.cached(fmt::format("SELECT {} FROM {} WHERE {} = ?", columns, table.rows_name(), table.id_column()))
        .first_row({row});
}

const StoredTable* table_holding(Database& database, RowId row) {
    if (database.schema().table_of(row) == nullptr)
        database.schema().refresh();
    return database.schema().table_of(row);
}

std::optional<Record> read_record(Database& database, RowId id) {
    const StoredTable* table = table_holding(database, id);
    if (table == nullptr || !table->is_struct)
        return std::nullopt;
    std::vector<Value> cells = cells_of(database, *table, "_layout, _raw, _origin, _trust", id);
    if (cells.empty() || !std::holds_alternative<Buffer>(cells[1]))
        return std::nullopt;
    Record record{database.schema().layout(integer_of(cells[0])), std::get<Buffer>(std::move(cells[1])),
                  Trust::inferred, to_text(cells[2])};
    for (const Trust trust : {Trust::actual, Trust::cached})
        if (to_text(cells[3]) == trust_name(trust))
            record.trust = trust;
    return record;
}

std::shared_ptr<Database> open_store(const std::string& path) {
    if (access(path.c_str(), R_OK) != 0)
        throw Failure(fmt::format("{}: {}", path, std::strerror(errno)));
    if (!Store::is_store(path))
        throw Failure(fmt::format("{}: not an rdmascope store", path));
    auto database = std::make_shared<Database>(path);
    database->schema().check_format();
    return database;
}

} // namespace

std::string quoted_name(std::string_view name) {
    std::string quoted = "\"";
    for (const char letter : name)
        quoted.append(letter == '"' ? 2 : 1, letter);
    return quoted + '"';
}

const ColumnInfo* TableInfo::column(std::string_view column_name) const {
    for (const ColumnInfo& candidate : columns)
        if (candidate.name == column_name)
            return &candidate;
    return nullptr;
}

Query::Query(std::unique_ptr<Statement> statement) : statement_(std::move(statement)) {
    for (std::size_t i = 0; i < statement_->column_count(); ++i)
        columns_.push_back(statement_->column_name(i));
}

Query::Query(Query&&) noexcept = default;
Query& Query::operator=(Query&&) noexcept = default;
Query::~Query() = default;

bool Query::next() {
    return statement_->next();
}

Value Query::operator[](std::size_t column) const {
    return statement_->value(column);
}

Number Query::number(std::size_t column) const {
    return statement_->number(column);
}

std::string_view Query::text(std::size_t column) const {
    return statement_->text(column);
}

std::int64_t Query::id(std::size_t column) const {
    return integer_of(statement_->value(column));
}

std::vector<Value> Query::values() const {
    return statement_->values();
}

NamedValues Query::named() const {
    NamedValues named;
    for (std::size_t i = 0; i < columns_.size(); ++i)
        named.emplace_back(columns_[i], statement_->value(i));
    return named;
}

bool Store::is_store(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    // Through SQLite, not read(): closing a descriptor of ours would drop every lock that this process holds on it.
    try {
        return Database(path).integer("PRAGMA application_id") == application_id;
    } catch (const NotADatabase&) {
        return false;
    }
}

Store::Store(const std::string& path) : Store(open_store(path)) {}

Store::Store(std::shared_ptr<Database> database) : database_(std::move(database)) {
    database_->schema().refresh();
}

const std::string& Store::path() const {
    return database_->path();
}

std::vector<Snapshot> Store::snapshots(std::optional<SnapshotId> only) const {
    std::vector<Snapshot> snapshots;
    const auto rows = database_->prepare("SELECT id, source, kind, host, kernel, taken_at, uptime, note, fingerprint "
                                         "FROM snapshots WHERE id BETWEEN ? AND ? ORDER BY id");
    for (rows->with({only.value_or(INT64_MIN), only.value_or(INT64_MAX)}); rows->next();) {
        const std::vector<Value> cells = rows->values();
        const auto* uptime = std::get_if<double>(&cells[6]);
        snapshots.push_back({{to_text(cells[1]), text_of(cells[2]), text_of(cells[3]), text_of(cells[4]),
                              text_of(cells[5]), uptime ? Real(*uptime) : Real(), text_of(cells[7]), text_of(cells[8])},
                             rows->integer(0)});
    }
    return snapshots;
}

std::vector<TableInfo> Store::tables() const {
    database_->schema().refresh();
    std::vector<TableInfo> tables;
    for (const auto& [number, table] : database_->schema().tables())
        tables.push_back(table);
    const auto rank = [](const TableInfo& table) {
        const auto& known = all_tables();
        const auto same = std::find_if(known.begin(), known.end(), [&](auto* one) { return table.name == one->name; });
        return std::tuple(table.is_struct, same - known.begin(), std::string_view(table.name));
    };
    std::sort(tables.begin(), tables.end(), [&](auto& left, auto& right) { return rank(left) < rank(right); });
    return tables;
}

std::optional<TableInfo> Store::table(std::string_view name) const {
    database_->schema().refresh();
    const StoredTable* table = database_->schema().find(name);
    return table ? std::optional<TableInfo>(*table) : std::nullopt;
}

std::string Store::table_of(RowId row) const {
    const StoredTable* table = table_holding(*database_, row);
    return table ? table->name : std::string();
}

std::vector<RowSpan> Store::spans(SnapshotId snapshot, std::string_view table) const {
    Statement& rows = database_->cached("SELECT first_row, last_row, number FROM _tables CROSS JOIN _spans "
                                        "WHERE name = ? AND table_number = number AND snapshot = ? ORDER BY position");
    rows.with({std::string(table), snapshot});
    std::vector<RowSpan> spans;
    while (rows.next()) {
        const RowSpan span{rows.integer(0), rows.integer(1)};
        if (span.first <= span.last && span.first >> table_number_shift == rows.integer(2) &&
            span.last >> table_number_shift == rows.integer(2))
            spans.push_back(span);
    }
    return spans;
}

std::int64_t Store::count(SnapshotId snapshot, std::string_view table) const {
    std::int64_t count = 0;
    for (const RowSpan& span : spans(snapshot, table))
        count += span.last - span.first + 1;
    return count;
}

Query Store::query(const std::string& sql, const std::vector<Value>& parameters) const {
    database_->schema().refresh();
    database_->schema().provide_views(sql);
    auto statement = database_->prepare_read_only(sql);
    statement->with(parameters);
    return Query(std::move(statement));
}

void Store::provide_view(const std::string& name, const std::vector<NamedValues>& rows) const {
    std::string columns;
    std::string marks;
    for (const auto& [column, value] : rows.empty() ? NamedValues{{"none", Value()}} : rows.front()) {
        columns += (columns.empty() ? "" : ", ") + quoted_name(column);
        marks += marks.empty() ? "?" : ", ?";
    }
    database_->execute(
        fmt::format("DROP TABLE IF EXISTS temp.{0}; CREATE TEMP TABLE {0} ({1})", quoted_name(name), columns));
    database_->forget_statements();
    const auto insert = database_->prepare(fmt::format("INSERT INTO temp.{} VALUES ({})", quoted_name(name), marks));
    for (const NamedValues& row : rows) {
        std::vector<Value> values;
        for (const auto& [column, value] : row)
            values.push_back(value);
        insert->run(values);
    }
}

void Store::narrow_views_to(SnapshotId snapshot) const {
    database_->schema().narrow_views_to(snapshot);
}

Query Store::rows(const TableInfo& table, RowSpan span) const {
    auto statement = database_->prepare(fmt::format("SELECT {} FROM {} WHERE {} BETWEEN ? AND ?", column_list(table),
                                                    quoted_name("_rows_" + table.name), table.id_column()));
    statement->with({span.first, span.last});
    return Query(std::move(statement));
}

NamedValues Store::row(RowId row) const {
    const StoredTable* table = table_holding(*database_, row);
    if (table == nullptr)
        return {};
    std::vector<Value> cells = cells_of(*database_, *table, column_list(*table), row);
    NamedValues named;
    for (std::size_t i = 0; i < cells.size(); ++i)
        named.emplace_back(table->columns[i].name, std::move(cells[i]));
    return named;
}

std::vector<Record> Store::records_of(RowId row) const {
    const StoredTable* table = table_holding(*database_, row);
    std::vector<RowId> ids{row};
    if (table != nullptr && !table->is_struct) {
        const std::vector<Value> cells = cells_of(*database_, *table, "record, more_records", row);
        ids = cells.empty() ? std::vector<RowId>() : record_ids(cells[0], cells[1]);
    }
    std::vector<Record> records;
    for (const RowId id : ids)
        if (std::optional<Record> record = read_record(*database_, id))
            records.push_back(std::move(*record));
    return records;
}

void Store::read_rows(SnapshotId snapshot, Row& into, const std::string& where, const std::vector<Value>& parameters,
                      const std::function<void(RowId)>& visit) const {
    const Table& model = into.table();
    if (count(snapshot, model.name) == 0)
        return;
    database_->schema().refresh();
    const StoredTable* table = database_->schema().find(model.name);
    if (table == nullptr)
        return;
    std::vector<std::string> names{"id", "origin", "line", "details"};
    const std::size_t first_column = names.size();
    for (const Column& column : model.columns)
        names.emplace_back(column.name);
    const std::string sql = table->select_in_snapshot(names, where);
    database_->schema().provide_views(where);
    const auto rows = database_->prepare(sql);
    std::vector<Value> all = parameters;
    all.emplace_back(snapshot);
    for (rows->with(all); rows->next();) {
        into.origin = text_of(rows->value(1));
        into.line = is_null(rows->value(2)) ? Number() : Number(rows->integer(2));
        const Value details = rows->value(3);
        into.details = is_null(details) ? NamedValues() : named_values(to_text(details));
        for (std::size_t i = 0; i < model.columns.size(); ++i)
            set_column(into, model.columns[i], rows->value(first_column + i));
        visit(rows->integer(0));
    }
}

void Store::read_at_once(const std::function<void()>& read) const {
    database_->cached("SAVEPOINT reading").run({});
    try {
        read();
    } catch (...) {
        database_->try_execute("RELEASE reading");
        throw;
    }
    database_->cached("RELEASE reading").run({});
}

void Store::interrupt() const {
    database_->interrupt();
}

} // namespace rdmascope
