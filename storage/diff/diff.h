#pragma once
// What changed between two snapshots, of one store or two. Objects pair by identity; those that share an identity,
// or have none, pair in order.

#include "store/store.h"

namespace rdmascope {

enum class ChangeKind : std::uint8_t { added, removed, changed };

/// One changed field, or one added or removed object.
struct Change {
    ChangeKind change = ChangeKind::changed;
    std::string kind;     ///< "qp", "cq", ...
    NamedValues identity; ///< `device` and `id`, then what else tells the object apart: `port`, `queue`, `slot`.
    RowId row_before = 0; ///< 0 where the object is absent.
    RowId row_after = 0;
    std::string record_type; ///< Set when `field` is a path in a raw record rather than a column.
    std::string field;
    Value before, after;
    Text before_name, after_name; ///< Enum names.
    Real delta, rate;             ///< For counters; the rate is per second, where both times are known.
};

struct DiffOptions {
    bool hide_moving = false;        ///< Leave out cursors, PSNs, counters and ring entries.
    std::vector<std::string> tables; ///< Empty for all.
};

struct SnapshotRef {
    const Store& store;
    SnapshotId id;
};

/// Reports each change, table by table. `report` may throw to stop.
void diff_snapshots(SnapshotRef before, SnapshotRef after, const DiffOptions& options,
                    const std::function<void(const Change&)>& report);

/// The changed fields of any two rows of one table, with those of their records.
std::vector<Change> diff_rows(const Store& before_store, RowId before, const Store& after_store, RowId after);

const char* change_name(ChangeKind change);

/// "rxe0 qp 17", "rxe0 work_request 17 queue send slot 3"
std::string object_label(const Change& change);

} // namespace rdmascope
