#pragma once
// How a Row's members become columns. Only table definitions and code that treats all tables alike need this.

#include "model/row.h"

namespace rdmascope {

/// What is special about a column; a combination of these.
namespace role {
inline constexpr unsigned key = 1;              ///< Part of the identity by which two snapshots' rows pair.
inline constexpr unsigned id = 2 | key;         ///< The number or name that people call the object by.
inline constexpr unsigned special_qp_key = 4;   ///< A key only where `qpn` is 0 or 1, which exist once per port.
inline constexpr unsigned moving = 8;           ///< Changes all the time on a healthy host.
inline constexpr unsigned incidental = 16;      ///< Says where a row was found; never a difference.
inline constexpr unsigned hex = 32;             ///< An integer that people read in hex.
inline constexpr unsigned wide = 64;            ///< 64 bits, stored as text: "0x1f".
inline constexpr unsigned address = 128 | wide; ///< Has an integer twin, NAME_int.
inline constexpr unsigned minor = 256;          ///< Left out of tables unless asked for.
inline constexpr unsigned sensitive = 512;      ///< A host name, address, key or payload.
inline constexpr unsigned counter = 1024;       ///< Only rises; a difference is a delta.

constexpr bool has(unsigned roles, unsigned wanted) {
    return (roles & wanted) == wanted;
}
} // namespace role

struct Column {
    template <class Member, class Derived>
    Column(const char* column_name, Member Derived::*derived_member, const char* column_meaning,
           unsigned column_roles = 0)
        : name(column_name), member(static_cast<Member Row::*>(derived_member)), meaning(column_meaning),
          roles(column_roles) {}

    const char* name;
    std::variant<Number Row::*, Real Row::*, Text Row::*, Blob Row::*> member;
    const char* meaning;
    unsigned roles;
};

struct Table {
    const char* name; ///< "qps"
    const char* kind; ///< "qp": what a diff calls one row.
    const char* meaning;
    std::unique_ptr<Row> (*make)();
    std::vector<Column> columns; ///< Without those that every Row has.
};

template <class Derived>
std::unique_ptr<Row> make_row() {
    return std::make_unique<Derived>();
}

/// A member as the store holds it, and back.
Value column_value(const Row& row, const Column& column);
void set_column(Row& row, const Column& column, const Value& value);

/// Fills what `row` does not know from `other`, a row of the same table, and adds its details and records.
void fill_gaps(Row& row, const Row& other);

/// The tables that every store has, in the order in which people meet them.
const std::vector<const Table*>& all_tables();

} // namespace rdmascope
