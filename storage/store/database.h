#pragma once
// SQLite behind two small classes. Every error becomes a Failure that names the file.

#include "base/error.h"
#include "base/value.h"
#include "store/file_access.h"

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

struct sqlite3_stmt;

namespace rdmascope {

class Database;
class Schema;

/// The file is no SQLite file at all.
class NotADatabase : public Failure {
public:
    using Failure::Failure;
};

class Statement {
public:
    /// One with a `key` goes back to the database when it is done with, to be used again.
    Statement(Database& database, sqlite3_stmt* handle, std::string key = {});
    Statement(const Statement&) = delete;
    Statement& operator=(const Statement&) = delete;
    ~Statement();

    /// Starts again with these parameters, which it copies.
    Statement& with(const std::vector<Value>& parameters);
    /// Runs to the end, without copying the parameters.
    void run(const std::vector<Value>& parameters);
    /// The first row, or none. Leaves no read open.
    std::vector<Value> first_row(const std::vector<Value>& parameters);

    bool next();
    std::size_t column_count() const;
    std::string column_name(std::size_t column) const;
    Value value(std::size_t column) const;
    std::vector<Value> values() const;
    std::int64_t integer(std::size_t column) const;
    std::optional<std::uint64_t> number(std::size_t column) const;
    std::string_view text(std::size_t column) const;

private:
    void bind(const std::vector<Value>& parameters, bool copy);

    Database& database_;
    sqlite3_stmt* handle_;
    std::string key_;
    std::uint64_t schema_changes_;
    std::vector<Value> bound_; ///< Only integers and NULLs are remembered.
};

class Database {
public:
    /// Opens a file that exists. Nothing that it holds is run: no trigger, view or virtual table.
    explicit Database(const std::string& path, Access access = Access::read);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

    const std::string& path() const { return path_; }
    Schema& schema() { return *schema_; }

    void execute(const std::string& sql);
    /// For tidying up, where a failure changes nothing that matters.
    bool try_execute(const char* sql) noexcept;
    /// Compiling costs more than running on one host's rows, so the last few hundred statements are kept.
    std::unique_ptr<Statement> prepare(const std::string& sql);
    /// Refuses anything but one statement that only reads this file.
    std::unique_ptr<Statement> prepare_read_only(const std::string& sql);
    /// Prepared once and kept for good, for the few that run for each row and do not depend on the columns of a view.
    Statement& cached(const std::string& sql);
    std::int64_t integer(const std::string& sql, const std::vector<Value>& parameters = {});

    /// After a change of the schema, which may give a kept statement other columns.
    void forget_statements();

    /// Whether readers and a writer can work side by side, through a write-ahead log.
    bool can_use_log() const { return connection_.has_locks && !is_on_network(path_); }
    bool in_transaction() const;
    void wait_for_locks(int milliseconds);
    void interrupt();
    [[noreturn]] void fail() const;

private:
    friend class Statement;

    std::unique_ptr<Statement> take_idle(const std::string& key);

    std::string path_;
    Connection connection_;
    sqlite3* handle_;
    bool allows_only_reading_ = false;
    std::uint64_t schema_changes_ = 0; ///< Counts `forget_statements`.
    std::unordered_map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> idle_;
    std::map<std::string, std::unique_ptr<Statement>> cache_;
    std::unique_ptr<Schema> schema_;
};

std::string damage_text(const std::string& path, const std::string& where);

/// The integer in a value, or 0.
std::int64_t integer_of(const Value& value);

} // namespace rdmascope
