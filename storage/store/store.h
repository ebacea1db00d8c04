#pragma once
// A store is one SQLite file of snapshots. This is the reading side; store/writer.h adds to it.
// It describes its own tables and layouts, so readers need not know what wrote it. Its content is untrusted.
// One Store serves one thread; open the same path again for another.

#include "model/sink.h"
#include "store/cells.h"

#include <functional>

namespace rdmascope {

using SnapshotId = std::int64_t;
/// Unique in the whole store, across tables. A row that two snapshots share has one id.
using RowId = std::int64_t;

struct Snapshot : SnapshotInfo {
    SnapshotId id = 0;
};

struct ColumnInfo {
    std::string name;
    std::string meaning;
    unsigned roles = 0; ///< See model/columns.h.
};

/// A view of the store. In a neutral table the row's id is `id`, and the ids of its records are `record` and
/// `more_records`. In a struct type's table our own columns start with '_': `_id`, `_raw`, `_origin`, `_trust`, ...
struct TableInfo {
    std::string name;
    std::string kind;
    std::string meaning;
    bool is_struct = false;
    std::vector<ColumnInfo> columns; ///< Without `snapshot`, which every view has first.

    const char* id_column() const { return is_struct ? "_id" : "id"; }
    const ColumnInfo* column(std::string_view column_name) const;
};

/// A run of rows with consecutive ids. A snapshot's rows of one table are a list of these, in input order.
struct RowSpan {
    RowId first = 0;
    RowId last = 0;
};

class Database;
class Statement;

/// The rows of one read-only statement, fetched as they are asked for. It must not outlive its Store.
class Query {
public:
    explicit Query(std::unique_ptr<Statement> statement);
    Query(Query&&) noexcept;
    Query& operator=(Query&&) noexcept;
    ~Query();

    const std::vector<std::string>& columns() const { return columns_; }
    bool next();
    Value operator[](std::size_t column) const;
    /// For long scans, since they copy nothing. The text is empty for NULL, and lasts until `next`.
    Number number(std::size_t column) const;
    std::string_view text(std::size_t column) const;
    /// A snapshot's or row's id; 0 if the cell has none.
    std::int64_t id(std::size_t column) const;
    std::vector<Value> values() const;
    NamedValues named() const;

private:
    std::unique_ptr<Statement> statement_;
    std::vector<std::string> columns_;
};

/// A neutral row read back, without its records: see `Store::records_of`.
template <class RowType>
struct Stored : RowType {
    SnapshotId snapshot = 0;
    RowId id = 0;
};

class Store {
public:
    /// The format that this release writes, and the newest that it reads.
    static constexpr int format_version = 1;

    /// Whether the file is a store, of any format version.
    static bool is_store(const std::string& path);

    /// Opens for reading. Throws a Failure that says what the file is instead, or that a newer release wrote it.
    explicit Store(const std::string& path);
    explicit Store(std::shared_ptr<Database> database);

    const std::string& path() const;
    std::vector<Snapshot> snapshots(std::optional<SnapshotId> only = {}) const;

    /// Neutral tables in the order of `all_tables`, then struct types by name.
    std::vector<TableInfo> tables() const;
    std::optional<TableInfo> table(std::string_view name) const;
    /// The name of the table that a row id belongs to.
    std::string table_of(RowId row) const;

    /// Both cost as little for a million rows as for one.
    std::vector<RowSpan> spans(SnapshotId snapshot, std::string_view table) const;
    std::int64_t count(SnapshotId snapshot, std::string_view table) const;

    /// One read-only statement with `?` parameters. Anything else throws a Failure with SQLite's reason.
    Query query(const std::string& sql, const std::vector<Value>& parameters = {}) const;

    /// Gives this connection alone a view with these rows, all of which have the same columns.
    void provide_view(const std::string& name, const std::vector<NamedValues>& rows) const;

    /// Makes the views show one snapshot only. Call it before the first query.
    void narrow_views_to(SnapshotId snapshot) const;

    /// The columns of `table.columns`, in that order, of the rows in a span. Fast wherever the span lies.
    Query rows(const TableInfo& table, RowSpan span) const;

    /// One row of any table; empty if there is none.
    NamedValues row(RowId row) const;

    /// The raw structs behind a neutral row, or the one that a row of a struct type is.
    std::vector<Record> records_of(RowId row) const;

    /// Calls `visit` for each row of a snapshot, in input order, that meets an optional SQL condition.
    template <class RowType, class Visit>
    void each(SnapshotId snapshot, const Visit& visit, const std::string& where = {},
              const std::vector<Value>& parameters = {}) const {
        Stored<RowType> stored;
        stored.snapshot = snapshot;
        read_rows(snapshot, stored, where, parameters, [&](RowId id) {
            stored.id = id;
            visit(stored);
        });
    }

    template <class RowType>
    std::vector<Stored<RowType>> all(SnapshotId snapshot, const std::string& where = {},
                                     const std::vector<Value>& parameters = {}) const {
        std::vector<Stored<RowType>> found;
        each<RowType>(
            snapshot, [&](const Stored<RowType>& stored) { found.push_back(stored); }, where, parameters);
        return found;
    }

    /// As `each`, for a table known only at run time: fills `into`, then calls `visit` with the row's id.
    void read_rows(SnapshotId snapshot, Row& into, const std::string& where, const std::vector<Value>& parameters,
                   const std::function<void(RowId)>& visit) const;

    /// Runs `read` on one state of the file, which also spares each of its statements the taking of a lock.
    void read_at_once(const std::function<void()>& read) const;

    /// Makes the statement that is running throw Cancelled. The one call that another thread may make.
    void interrupt() const;

private:
    std::shared_ptr<Database> database_;
};

/// Throws a Failure if the store has no such snapshot.
SnapshotInfo snapshot_info(const Store& store, SnapshotId snapshot);

/// A table or column name made safe for SQL.
std::string quoted_name(std::string_view name);

} // namespace rdmascope
