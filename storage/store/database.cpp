#include "store/database.h"

#include "base/error.h"
#include "base/text.h"
#include "store/schema.h"

#include <array>
#include <cstring>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

namespace rdmascope {
namespace {

constexpr std::size_t most_idle_statements = 512;

int allow_only_reading(void* is_on, int action, const char* name, const char* /*detail*/, const char* /*database*/,
                       const char* /*view*/) {
    if (!*static_cast<const bool*>(is_on))
        return SQLITE_OK;
    if (action == SQLITE_PRAGMA) {
        const std::string pragma = lower_case(name);
        const bool reads = pragma.starts_with("table_") || pragma == "quick_check" || pragma == "integrity_check" ||
                           pragma == "foreign_key_check";
        return reads ? SQLITE_OK : SQLITE_DENY;
    }
    // SQLite counts these as read-only. Real writes are caught by sqlite3_stmt_readonly.
    const bool changes_connection = action == SQLITE_ATTACH || action == SQLITE_DETACH ||
                                    action == SQLITE_TRANSACTION || action == SQLITE_SAVEPOINT;
    return changes_connection ? SQLITE_DENY : SQLITE_OK;
}

} // namespace

Statement::Statement(Database& database, sqlite3_stmt* handle, std::string key)
    : database_(database), handle_(handle), key_(std::move(key)), schema_changes_(database.schema_changes_) {}

Statement::~Statement() {
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle(handle_, sqlite3_finalize);
    if (key_.empty() || schema_changes_ != database_.schema_changes_)
        return;
    sqlite3_reset(handle_);
    sqlite3_clear_bindings(handle_);
    if (database_.idle_.size() >= most_idle_statements)
        database_.idle_.clear();
    database_.idle_.try_emplace(std::move(key_), std::move(handle));
}

void Statement::bind(const std::vector<Value>& parameters, bool copy) {
    sqlite3_reset(handle_);
    const sqlite3_destructor_type lifetime = copy ? SQLITE_TRANSIENT : SQLITE_STATIC;
    bound_.resize(parameters.size());
    int index = 0;
    for (const Value& parameter : parameters) {
        int status = SQLITE_OK;
        const auto* integer = std::get_if<std::int64_t>(&parameter);
        // Bindings outlast a reset, and most fields of a record are those of the record before it.
        Value& bound = bound_[static_cast<std::size_t>(index++)];
        if (bound.index() == parameter.index() &&
            (integer != nullptr ? std::get<std::int64_t>(bound) == *integer : is_null(bound)))
            continue;
        if (integer != nullptr)
            bound = *integer;
        else if (is_null(parameter))
            bound = std::monostate();
        else
            bound = 0.0; // Equal to no parameter that is remembered.
        if (integer != nullptr)
            status = sqlite3_bind_int64(handle_, index, *integer);
        else if (const auto* text = std::get_if<std::string>(&parameter))
            status = sqlite3_bind_text64(handle_, index, text->data(), text->size(), lifetime, SQLITE_UTF8);
        else if (const auto* real = std::get_if<double>(&parameter))
            status = sqlite3_bind_double(handle_, index, *real);
        else if (const auto* bytes = std::get_if<Buffer>(&parameter))
            status = bytes->empty() ? sqlite3_bind_zeroblob(handle_, index, 0)
                                    : sqlite3_bind_blob64(handle_, index, bytes->data(), bytes->size(), lifetime);
        else
            status = sqlite3_bind_null(handle_, index);
        if (status != SQLITE_OK)
            database_.fail();
    }
}

Statement& Statement::with(const std::vector<Value>& parameters) {
    bind(parameters, true);
    return *this;
}

void Statement::run(const std::vector<Value>& parameters) {
    bind(parameters, false);
    while (next()) {
    }
}

std::vector<Value> Statement::first_row(const std::vector<Value>& parameters) {
    bind(parameters, false);
    std::vector<Value> row = next() ? values() : std::vector<Value>();
    sqlite3_reset(handle_);
    return row;
}

bool Statement::next() {
    const int status = sqlite3_step(handle_);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        database_.fail();
    return status == SQLITE_ROW;
}

std::size_t Statement::column_count() const {
    return static_cast<std::size_t>(sqlite3_column_count(handle_));
}

std::string Statement::column_name(std::size_t column) const {
    return sqlite3_column_name(handle_, static_cast<int>(column));
}

Value Statement::value(std::size_t column) const {
    sqlite3_value* cell = sqlite3_column_value(handle_, static_cast<int>(column));
    const int type = sqlite3_value_type(cell);
    if (type == SQLITE_NULL)
        return {};
    if (type == SQLITE_INTEGER)
        return std::int64_t{sqlite3_value_int64(cell)};
    if (type == SQLITE_FLOAT)
        return sqlite3_value_double(cell);
    const auto* data = static_cast<const std::uint8_t*>(sqlite3_value_blob(cell));
    const Bytes bytes(data, static_cast<std::size_t>(sqlite3_value_bytes(cell)));
    return type == SQLITE_TEXT ? Value(std::string(as_text(bytes))) : Value(Buffer(bytes.begin(), bytes.end()));
}

std::vector<Value> Statement::values() const {
    std::vector<Value> row(column_count());
    for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = value(i);
    return row;
}

std::int64_t Statement::integer(std::size_t column) const {
    return sqlite3_column_int64(handle_, static_cast<int>(column));
}

std::optional<std::uint64_t> Statement::number(std::size_t column) const {
    sqlite3_value* cell = sqlite3_column_value(handle_, static_cast<int>(column));
    const int type = sqlite3_value_type(cell);
    if (type == SQLITE_INTEGER)
        return sqlite3_value_int64(cell);
    return type == SQLITE_NULL ? std::nullopt : parse_number(text(column));
}

std::string_view Statement::text(std::size_t column) const {
    sqlite3_value* cell = sqlite3_column_value(handle_, static_cast<int>(column));
    const auto* data = static_cast<const char*>(sqlite3_value_blob(cell));
    return {data, static_cast<std::size_t>(sqlite3_value_bytes(cell))};
}

Database::Database(const std::string& path, Access access)
    : path_(path), connection_(connect_to(path, access)), handle_(connection_.handle.get()) {
    if (!connection_.is_open)
        fail();
    sqlite3_db_config(handle_, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    for (const int feature : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_TRIGGER,
                              SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_DQS_DML})
        sqlite3_db_config(handle_, feature, 0, nullptr);
    std::array<const char*, 3> kept_modules{"json_each", "json_tree", nullptr};
    sqlite3_drop_modules(handle_, kept_modules.data());
    // It stays, since setting one has every statement compiled again.
    sqlite3_set_authorizer(handle_, allow_only_reading, &allows_only_reading_);
    wait_for_locks(30'000);
    execute("PRAGMA cell_size_check = ON; PRAGMA ignore_check_constraints = ON");
    schema_ = std::make_unique<Schema>(*this);
}

Database::~Database() = default;

void Database::execute(const std::string& sql) {
    if (!try_execute(sql.c_str()))
        fail();
}

bool Database::try_execute(const char* sql) noexcept {
    return sqlite3_exec(handle_, sql, nullptr, nullptr, nullptr) == SQLITE_OK;
}

std::unique_ptr<Statement> Database::take_idle(const std::string& key) {
    auto idle = idle_.extract(key);
    return idle ? std::make_unique<Statement>(*this, idle.mapped().release(), std::move(idle.key())) : nullptr;
}

void Database::forget_statements() {
    idle_.clear();
    ++schema_changes_;
    // A new temporary view makes SQLite abort the statements that are running. After this call it lets them finish.
    sqlite3_set_authorizer(handle_, allow_only_reading, &allows_only_reading_);
}

std::unique_ptr<Statement> Database::prepare(const std::string& sql) {
    if (auto idle = take_idle(sql))
        return idle;
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v2(handle_, sql.c_str(), -1, &statement, nullptr) != SQLITE_OK)
        fail();
    return std::make_unique<Statement>(*this, statement, sql);
}

std::unique_ptr<Statement> Database::prepare_read_only(const std::string& sql) {
    // No SQL starts with this, so a user is never handed a statement that was not checked.
    const std::string key = '?' + sql;
    if (auto idle = take_idle(key))
        return idle;
    sqlite3_stmt* first = nullptr;
    sqlite3_stmt* second = nullptr;
    const char* rest = nullptr;
    allows_only_reading_ = true;
    int status = sqlite3_prepare_v2(handle_, sql.c_str(), -1, &first, &rest);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(handle_, rest, -1, &second, nullptr);
    const std::string reason = sqlite3_errmsg(handle_);
    allows_only_reading_ = false;
    const bool is_allowed =
        status == SQLITE_OK && first != nullptr && second == nullptr && sqlite3_stmt_readonly(first) != 0;
    auto statement = std::make_unique<Statement>(*this, first, is_allowed ? key : std::string());
    const Statement extra(*this, second);
    if (status == SQLITE_AUTH || sqlite3_stmt_readonly(first) == 0 || reason.starts_with("cannot modify"))
        throw Failure("SQL: only statements that read the store are allowed");
    if (status == SQLITE_INTERRUPT)
        throw Cancelled();
    if (status != SQLITE_OK)
        throw Failure("SQL: " + reason);
    if (first == nullptr || second != nullptr)
        throw Failure("SQL: give exactly one statement");
    return statement;
}

Statement& Database::cached(const std::string& sql) {
    std::unique_ptr<Statement>& statement = cache_[sql];
    if (!statement)
        statement = prepare(sql);
    return *statement;
}

std::int64_t Database::integer(const std::string& sql, const std::vector<Value>& parameters) {
    const std::vector<Value> row = cached(sql).first_row(parameters);
    return row.empty() ? 0 : integer_of(row[0]);
}

bool Database::in_transaction() const {
    return sqlite3_get_autocommit(handle_) == 0;
}

void Database::wait_for_locks(int milliseconds) {
    sqlite3_busy_timeout(handle_, milliseconds);
}

void Database::interrupt() {
    sqlite3_interrupt(handle_);
}

void Database::fail() const {
    const int code = sqlite3_errcode(handle_);
    if (code == SQLITE_INTERRUPT)
        throw Cancelled();
    if (code == SQLITE_NOMEM)
        throw std::bad_alloc();
    std::string reason = sqlite3_errmsg(handle_);
    const int system_error = sqlite3_system_errno(handle_);
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error != 0)
        reason += fmt::format(" ({})", std::strerror(system_error));
    if (access(path_.c_str(), code == SQLITE_READONLY ? W_OK : R_OK) != 0 && errno == EACCES)
        reason = "permission denied. A store belongs to the user who made it; after sudo, use `sudo chown $USER` on it";
    if (code == SQLITE_NOTADB)
        throw NotADatabase(fmt::format("{}: not an rdmascope store", path_));
    if (code == SQLITE_CORRUPT)
        throw Failure(damage_text(path_, reason));
    if (code == SQLITE_BUSY)
        reason = "another program is using this store; try again when it has finished";
    if (code == SQLITE_BUSY && !connection_.has_locks)
        reason += fmt::format(". This file system has no locks: if that program was killed, remove {}.lock", path_);
    if (sqlite3_extended_errcode(handle_) == SQLITE_READONLY_ROLLBACK)
        reason = "a write to this store is unfinished. Wait for it; or, if the writer was killed, copy the store and "
                 "its -journal file to a local folder that you can write to, and open it there";
    throw Failure(fmt::format("{}: {}", path_, reason));
}

std::string damage_text(const std::string& path, const std::string& where) {
    return fmt::format("{}: the store is damaged ({}). Copy it or import its inputs again; "
                       "`sqlite3 STORE .recover` saves what is left.",
                       path, where);
}

std::int64_t integer_of(const Value& value) {
    const auto* integer = std::get_if<std::int64_t>(&value);
    return integer ? *integer : 0;
}

} // namespace rdmascope
