#pragma once
// A queue pair, and the requests posted to it. The meaning of each member is beside its column in queue_pair.cpp.

#include "model/row.h"

namespace rdmascope {

struct QueuePair : Row {
    Text device;
    Number port, qpn;
    Text type, state;
    Number dest_qpn, send_cqn, recv_cqn, srqn, sq_outstanding, rq_outstanding, pid;
    Text comm;
    Number sq_psn, rq_psn, next_psn, expected_psn, hw_qpn, pdn, sq_depth;
    Number rq_depth, signal_all, rnr_waiting, mtu;
    Text transport, sgid, dgid;
    Number slid, dlid;
    Text smac, dmac;
    Number vlan, sl, hop_limit, traffic_class, flow_label, udp_sport, pkey_index;
    Number pkey, qkey;
    Text access;
    Number timeout, retry_count, rnr_retry, min_rnr_timer, max_rd_atomic, max_dest_rd_atomic;

    const Table& table() const override;
};

struct WorkRequest : Row {
    Text device;
    Number port, qpn, srqn;
    Text queue;
    Number seq, slot;
    Text state, opcode;
    Number wr_id, length, remote_addr, rkey;
    Text status;
    Number local_addr, lkey, num_sge, slot_count, wqe_index, signalled, solicited;
    Number fenced, is_inline, imm, compare, swap_add, dest_qpn, qkey;
    Text dgid;
    Number dlid, first_psn, last_psn;
    Blob payload;

    const Table& table() const override;
};

} // namespace rdmascope
