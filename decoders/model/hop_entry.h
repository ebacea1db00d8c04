#pragma once
// One step from an hns context towards a page of its buffer. The meaning of each member is beside its column in
// hop_entry.cpp.

#include "model/row.h"

namespace rdmascope {

struct HopEntry : Row {
    Text device, owner;
    Number number, port;
    Text region;
    Number hops, level, page, table_address, entry_index;
    Text points_to;
    Number address, expected, ok;

    const Table& table() const override;
};

} // namespace rdmascope
