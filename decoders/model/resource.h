#pragma once
// What queues work with: memory regions, protection domains, connections and their owners. The meaning of each member
// is beside its column in resource.cpp.

#include "model/row.h"

namespace rdmascope {

struct SharedReceiveQueue : Row {
    Text device;
    Number srqn, hw_srqn;
    Text type;
    Number depth, outstanding, srq_limit, pdn, cqn, pid;
    Text comm;

    const Table& table() const override;
};

struct MemoryRegion : Row {
    Text device;
    Number mrn, lkey, rkey, iova, length;
    Text access, type;
    Number pdn, pid;
    Text comm;

    const Table& table() const override;
};

struct ProtectionDomain : Row {
    Text device;
    Number pdn, users, local_dma_lkey, unsafe_global_rkey, ctxn, pid;
    Text comm;

    const Table& table() const override;
};

struct UserContext : Row {
    Text device;
    Number ctxn, pid;
    Text comm;

    const Table& table() const override;
};

struct ConnectionId : Row {
    Text device;
    Number cm_idn, port;
    Text state, port_space;
    Number qpn;
    Text qp_type, src_addr, dst_addr;
    Number pid;
    Text comm;

    const Table& table() const override;
};

} // namespace rdmascope
