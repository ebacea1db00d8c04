#include "model/resource.h"

#include "model/columns.h"

namespace rdmascope {

const Table& SharedReceiveQueue::table() const {
    static const std::vector<Column> columns{
        {"device", &SharedReceiveQueue::device, "Device", role::key},
        {"srqn", &SharedReceiveQueue::srqn, "The id that `rdma` prints", role::id},
        {"hw_srqn", &SharedReceiveQueue::hw_srqn, "The adapter's number"},
        {"type", &SharedReceiveQueue::type, "BASIC, XRC or TM"},
        {"depth", &SharedReceiveQueue::depth, "Requests that it holds"},
        {"outstanding", &SharedReceiveQueue::outstanding, "Receives posted and not yet used", role::moving},
        {"srq_limit", &SharedReceiveQueue::srq_limit, "Level below which it raises an event"},
        {"pdn", &SharedReceiveQueue::pdn, "Protection domain"},
        {"cqn", &SharedReceiveQueue::cqn, "CQ of an XRC or tag-matching queue", role::minor},
        {"pid", &SharedReceiveQueue::pid, "Owning process; NULL for the kernel"},
        {"comm", &SharedReceiveQueue::comm, "Its name, or the kernel module's"},
    };
    static const Table table{"srqs", "srq", "Shared receive queues", make_row<SharedReceiveQueue>, columns};
    return table;
}

const Table& MemoryRegion::table() const {
    static const std::vector<Column> columns{
        {"device", &MemoryRegion::device, "Device", role::key},
        {"mrn", &MemoryRegion::mrn, "The id that `rdma` prints", role::id},
        {"lkey", &MemoryRegion::lkey, "Local key", role::hex | role::sensitive},
        {"rkey", &MemoryRegion::rkey, "Remote key", role::hex | role::sensitive},
        {"iova", &MemoryRegion::iova, "First address", role::address | role::sensitive},
        {"length", &MemoryRegion::length, "Bytes"},
        {"access", &MemoryRegion::access, "LOCAL_WRITE|REMOTE_READ|...; empty for local reads only"},
        {"type", &MemoryRegion::type, "USER, DMA, MEM_REG, ...", role::minor},
        {"pdn", &MemoryRegion::pdn, "Protection domain"},
        {"pid", &MemoryRegion::pid, "Owning process; NULL for the kernel"},
        {"comm", &MemoryRegion::comm, "Its name, or the kernel module's"},
    };
    static const Table table{"mrs", "mr", "Memory regions", make_row<MemoryRegion>, columns};
    return table;
}

const Table& ProtectionDomain::table() const {
    static const std::vector<Column> columns{
        {"device", &ProtectionDomain::device, "Device", role::key},
        {"pdn", &ProtectionDomain::pdn, "The id that `rdma` prints", role::id},
        {"users", &ProtectionDomain::users, "Objects in it"},
        {"local_dma_lkey", &ProtectionDomain::local_dma_lkey, "Key for all local memory",
         role::hex | role::sensitive | role::minor},
        {"unsafe_global_rkey", &ProtectionDomain::unsafe_global_rkey, "Key that opens all memory to peers",
         role::hex | role::sensitive | role::minor},
        {"ctxn", &ProtectionDomain::ctxn, "User context"},
        {"pid", &ProtectionDomain::pid, "Owning process; NULL for the kernel"},
        {"comm", &ProtectionDomain::comm, "Its name, or the kernel module's"},
    };
    static const Table table{"pds", "pd", "Protection domains", make_row<ProtectionDomain>, columns};
    return table;
}

const Table& UserContext::table() const {
    static const std::vector<Column> columns{
        {"device", &UserContext::device, "Device", role::key},
        {"ctxn", &UserContext::ctxn, "The id that `rdma` prints", role::id},
        {"pid", &UserContext::pid, "Owning process"},
        {"comm", &UserContext::comm, "Its name"},
    };
    static const Table table{"contexts", "context", "Processes' handles on devices", make_row<UserContext>, columns};
    return table;
}

const Table& ConnectionId::table() const {
    static const std::vector<Column> columns{
        {"device", &ConnectionId::device, "Device", role::key},
        {"cm_idn", &ConnectionId::cm_idn, "The id that `rdma` prints", role::id},
        {"port", &ConnectionId::port, "Port"},
        {"state", &ConnectionId::state, "LISTEN, CONNECT, ..."},
        {"port_space", &ConnectionId::port_space, "TCP, UDP, IB or IPoIB"},
        {"qpn", &ConnectionId::qpn, "Its QP"},
        {"qp_type", &ConnectionId::qp_type, "That QP's type"},
        {"src_addr", &ConnectionId::src_addr, "Local address and port", role::sensitive},
        {"dst_addr", &ConnectionId::dst_addr, "The peer's address and port", role::sensitive},
        {"pid", &ConnectionId::pid, "Owning process; NULL for the kernel"},
        {"comm", &ConnectionId::comm, "Its name, or the kernel module's"},
    };
    static const Table table{"cm_ids", "cm_id", "Connection manager ids", make_row<ConnectionId>, columns};
    return table;
}

} // namespace rdmascope
