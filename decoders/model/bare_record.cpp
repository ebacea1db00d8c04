#include "model/bare_record.h"

#include "model/columns.h"

namespace rdmascope {

const Table& BareRecord::table() const {
    static const std::vector<Column> columns{
        {"type", &BareRecord::type, "Its layout", role::key},
        {"seq", &BareRecord::seq, "Order in the input", role::id},
        {"device", &BareRecord::device, "Device", role::key},
    };
    static const Table table{"bare_records", "record", "Structs that belong to no known object", make_row<BareRecord>,
                             columns};
    return table;
}

} // namespace rdmascope
