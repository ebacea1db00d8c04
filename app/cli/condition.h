#pragma once
// A `wr_id` is stored as text and an `rkey` as an integer, yet both print as 0x1f. SQL would silently match neither
// against the other kind of literal.

#include "store/store.h"

namespace rdmascope {

/// An SQL condition in which each number that is compared with a column has the form in which that column is stored.
std::string with_stored_literals(const std::string& condition, const TableInfo& table);

} // namespace rdmascope
