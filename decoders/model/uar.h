#pragma once
// Where an mlx5 QP rings its doorbell. The meaning of each member is beside its column in uar.cpp.

#include "model/row.h"

namespace rdmascope {

struct Uar : Row {
    Text device;
    Number ctxn, uar, bf_register, qpn, port;
    Text allocation;
    Number bfregn, bfreg_index, users;
    Text shared_with;

    const Table& table() const override;
};

} // namespace rdmascope
