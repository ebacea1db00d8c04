#pragma once
// A struct that belongs to no known object, as `decode` saves it. The meaning of each member is beside its column in
// bare_record.cpp.

#include "model/row.h"

namespace rdmascope {

struct BareRecord : Row {
    Text type;
    Number seq;
    Text device;

    const Table& table() const override;
};

} // namespace rdmascope
