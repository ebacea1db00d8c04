#include "model/completion.h"

#include "model/columns.h"

namespace rdmascope {

const Table& CompletionQueue::table() const {
    static const std::vector<Column> columns{
        {"device", &CompletionQueue::device, "Device", role::key},
        {"cqn", &CompletionQueue::cqn, "The id that `rdma` prints", role::id},
        {"hw_cqn", &CompletionQueue::hw_cqn, "The adapter's number, which logs and events use"},
        {"depth", &CompletionQueue::depth, "Entries that it holds, as verbs reports it"},
        {"pending", &CompletionQueue::pending, "Completions not yet polled", role::moving},
        {"pid", &CompletionQueue::pid, "Owning process; NULL for the kernel"},
        {"comm", &CompletionQueue::comm, "Its name, or the kernel module's"},
        {"users", &CompletionQueue::users, "Queues that complete to it"},
        {"eqn", &CompletionQueue::eqn, "Event queue", role::minor},
        {"ctxn", &CompletionQueue::ctxn, "User context", role::minor},
        {"poll_context", &CompletionQueue::poll_context, "Who polls a kernel CQ: DIRECT, SOFTIRQ, WORKQUEUE, ...",
         role::minor},
        {"overflowed", &CompletionQueue::overflowed, "1 if the source records an overflow", role::minor},
    };
    static const Table table{"cqs", "cq", "Completion queues", make_row<CompletionQueue>, columns};
    return table;
}

const Table& Completion::table() const {
    static const std::vector<Column> columns{
        {"device", &Completion::device, "Device", role::key},
        {"cqn", &Completion::cqn, "CQ, by the id that `rdma` prints", role::id},
        {"hw_cqn", &Completion::hw_cqn, "CQ, by the adapter's number", role::key},
        {"seq", &Completion::seq, "Order in the ring or log, oldest first", role::incidental},
        {"slot", &Completion::slot, "Slot in the ring", role::key},
        {"state", &Completion::state, "pending, consumed or logged"},
        {"qpn", &Completion::qpn, "QP"},
        {"status", &Completion::status, "SUCCESS, RETRY_EXC_ERR, ..."},
        {"opcode", &Completion::opcode, "The request's: SEND, RDMA_WRITE, ...; RECV or RECV_RDMA_WITH_IMM"},
        {"side", &Completion::side, "send or recv"},
        {"wr_id", &Completion::wr_id, "The application's id for the request", role::wide},
        {"byte_len", &Completion::byte_len, "Bytes transferred"},
        {"vendor_err", &Completion::vendor_err, "The adapter's own error code", role::hex},
        {"wqe_index", &Completion::wqe_index, "The request's number in its queue"},
        {"port", &Completion::port, "The QP's port", role::minor},
        {"srqn", &Completion::srqn, "Shared receive queue", role::minor},
        {"src_qpn", &Completion::src_qpn, "Datagram: the sender's QP", role::minor},
        {"imm", &Completion::imm, "Immediate data, as the number on the wire", role::hex | role::minor},
        {"family", &Completion::family, "Whose codes vendor_err is in: mlx5, mlx4, hns, ...", role::minor},
        {"time", &Completion::time, "When it was logged, as the log gives it", role::minor},
        {"host", &Completion::host, "Host that logged it", role::sensitive | role::minor},
        {"peer", &Completion::peer, "The peer, as the log names it", role::sensitive | role::minor},
        {"reporter", &Completion::reporter, "The software that logged it", role::minor},
    };
    static const Table table{"completions", "completion", "Completions in rings and logs", make_row<Completion>,
                             columns};
    return table;
}

} // namespace rdmascope
