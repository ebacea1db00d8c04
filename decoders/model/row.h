#pragma once
// The vendor-neutral model is a set of tables. Each is a struct that derives from Row, and one list of columns
// (model/columns.h) from which the store's schema, diffs and the window's tables all follow.
// Every member is optional: what a source does not say stays empty, and is NULL in the store.

#include "layout/record.h"

namespace rdmascope {

using Number = std::optional<std::uint64_t>;
using Real = std::optional<double>;
using Text = std::optional<std::string>;
using Blob = std::optional<Buffer>;

struct Table;

struct Row {
    Text origin;                 ///< A file name, a kernel address, "netlink".
    Number line;                 ///< In that file.
    NamedValues details;         ///< What only this driver or log form says. The store keeps it as a JSON object.
    std::vector<Record> records; ///< The raw structs behind the row, the main one first.

    virtual const Table& table() const = 0;

    /// Adds to `details`, or replaces the value of that name.
    void detail(std::string_view name, std::uint64_t value);
    void detail(std::string_view name, std::string_view value);

    Row() = default;
    Row(const Row&) = default;
    Row(Row&&) = default;
    Row& operator=(const Row&) = default;
    Row& operator=(Row&&) = default;
    virtual ~Row();
};

/// The values of the `state` columns of ring entries.
namespace entry_state {
inline constexpr const char* pending = "pending";         ///< Written by the adapter, not yet polled.
inline constexpr const char* consumed = "consumed";       ///< Polled, and still in the ring.
inline constexpr const char* logged = "logged";           ///< From text or a bare record, not from a ring.
inline constexpr const char* outstanding = "outstanding"; ///< A request that no completion covers yet.
inline constexpr const char* done = "done";
inline constexpr const char* stale = "stale";       ///< A packet whose buffers may have been reused.
inline constexpr const char* captured = "captured"; ///< A packet from a capture file.
} // namespace entry_state

} // namespace rdmascope
