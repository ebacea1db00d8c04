#include "model/hop_entry.h"

#include "model/columns.h"

namespace rdmascope {

const Table& HopEntry::table() const {
    static const std::vector<Column> columns{
        {"device", &HopEntry::device, "Device", role::key},
        {"owner", &HopEntry::owner, "qp, cq, srq, srq_index or mr", role::key},
        {"number", &HopEntry::number, "The owner's qpn, cqn, srqn or mrn", role::id},
        {"port", &HopEntry::port, "Only for QP 1", role::key | role::minor},
        {"region", &HopEntry::region, "For a QP: sq, sge or rq. NULL for the root, which they share", role::key},
        {"hops", &HopEntry::hops, "The region's number of tables on the way to a page"},
        {"level", &HopEntry::level, "0 in the context, 1 in the root table, 2 and 3 below it", role::key},
        {"page", &HopEntry::page, "The first page of the buffer that it leads to", role::key},
        {"table_address", &HopEntry::table_address, "Bus address of the table that holds it",
         role::address | role::sensitive},
        {"entry_index", &HopEntry::entry_index, "Its place in that table"},
        {"points_to", &HopEntry::points_to, "table or page"},
        {"address", &HopEntry::address, "The bus address that the adapter would read here",
         role::address | role::sensitive},
        {"expected", &HopEntry::expected, "The bus address that the driver allocated for it",
         role::address | role::sensitive},
        {"ok", &HopEntry::ok, "1 if the two agree"},
    };
    static const Table table{"hop_entries", "hop_entry", "hns address tables, held against the buffers' real pages",
                             make_row<HopEntry>, columns};
    return table;
}

} // namespace rdmascope
