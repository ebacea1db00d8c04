#pragma once
// An hns buffer's hop tables as a tree: from the context, through each table, to the pages.

#include "common/format.h"

class QTreeWidget;

namespace rdmascope::ui {

struct HopTables {
    HopTables() = default;
    /// Those of a QP, CQ, SRQ or MR, or those that a row of `hop_entries` is part of. None for anything else.
    HopTables(const Store& store, SnapshotId snapshot, RowId row);

    std::vector<NamedValues> entries; ///< Each after the one that leads to its table.
    std::int64_t left_out = 0;
};

QTreeWidget* hop_tree();

/// Opens the way to each wrong entry, and selects `row` if it is one of the entries.
void fill_hop_tree(QTreeWidget& tree, const HopTables& tables, RowId row);

} // namespace rdmascope::ui
