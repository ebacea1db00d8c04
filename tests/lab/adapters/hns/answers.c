// SPDX-License-Identifier: GPL-2.0
/* The answers. Reading /proc/hns_truth polls and flushes everything, once. */

/* Begin a JSON list item: a comma unless it is the first. */
#define ITEM(m, format, ...) seq_printf(m, "%s" format, (m)->buf[(m)->count - 1] == '[' ? "" : ",", ##__VA_ARGS__)
#define NAME(s) dev_name(&(s)->hr->ib_dev.dev)

static bool poll_one(struct ib_cq* cq, struct ib_wc* wc) {
    memset(wc, 0, sizeof(*wc));
    return ib_poll_cq(cq, 1, wc) == 1;
}

/* List what the driver's own test finds valid, then check that its handler consumes just that. */
static void tell_eqs(struct seq_file* m, struct standin_stage* s) {
    int n;

    for (n = 0; n <= AEQ; n++) {
        struct hns_roce_eq *eq = &s->hr->eq_table.eq[n], copy = *eq;
        struct hns_roce_aeqe* ae;
        struct hns_roce_ceqe* ce;

        ITEM(m, "\n{\"dev\":\"%s\",\"eqn\":%d,\"kind\":\"%s\",\"pending\":[", NAME(s), eq->eqn,
             n == AEQ ? "AEQ" : "CEQ");
        for (; n == AEQ && (ae = next_aeqe_sw_v2(&copy)); copy.cons_index++)
            ITEM(m, "{\"type\":%lu,\"object\":%lu}", GET(ae, AEQE_EVENT_TYPE), GET(ae, AEQE_EVENT_QUEUE_NUM));
        for (; n != AEQ && (ce = next_ceqe_sw_v2(&copy)); copy.cons_index++)
            ITEM(m, "{\"type\":0,\"object\":%lu}", GET(ce, CEQE_CQN));
        seq_puts(m, "]}");
        generic_handle_irq_safe(eq->irq);
        settle(s);
        MUST(eq->cons_index == copy.cons_index);
    }
}

static void tell_cqs(struct seq_file* m, struct standin_stage* s) {
    struct ib_wc wc;
    int i;

    for (i = 0; i < CQS; i++) {
        struct hns_roce_cq* cq = to_hr_cq(s->cq[i]);

        ITEM(m,
             "\n{\"dev\":\"%s\",\"cqn\":%u,\"hw_cqn\":%lu,\"scenario\":\"%s\",\"user\":false,"
             "\"depth\":%u,\"cqe_size\":%d,\"consumer\":%u,\"unpolled\":[",
             NAME(s), s->cq[i]->res.id, cq->cqn, cq_names[i], cq->cq_depth, cq->cqe_size, cq->cons_index);
        while (poll_one(s->cq[i], &wc))
            ITEM(m, "{\"wr_id\":\"0x%llx\",\"status\":%d,\"qpn\":%u,\"byte_len\":%u,\"vendor_err\":%u}", wc.wr_id,
                 wc.status, wc.qp->qp_num, wc.byte_len, wc.vendor_err);
        seq_puts(m, "]}");
    }
    settle(s);
}

/* The CQs are empty by now: let messages arrive until the SRQ runs dry. */
static void tell_srqs(struct seq_file* m, struct standin_stage* s) {
    struct ib_qp* qp = s->qp[SHARED_RQ];
    struct ib_wc wc;

    ITEM(m, "\n{\"dev\":\"%s\",\"hw_srqn\":%lu,\"qpn\":%u,\"outstanding_recvs\":[", NAME(s), to_hr_srq(s->srq)->srqn,
         qp->qp_num);
    ADAPTER(s, while (complete_recv(s->a, qp->qp_num, 0)));
    while (poll_one(qp->recv_cq, &wc))
        ITEM(m, "\"0x%llx\"", wc.wr_id);
    seq_puts(m, "]}");
}

/* Whatever flushing a QP now yields was outstanding. */
static void tell_qp(struct seq_file* m, struct standin_stage* s, int q) {
    static const char* const states[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    static const char* const ops[] = {
        [IB_WR_SEND] = "SEND", [IB_WR_RDMA_WRITE] = "RDMA_WRITE", [IB_WR_RDMA_READ] = "RDMA_READ"};
    static struct hns_roce_v2_qp_context c;
    static u64 sends[64];
    struct ib_qp* qp = s->qp[q];
    struct hns_roce_qp* hr_qp = to_hr_qp(qp);
    struct ib_qp_init_attr init;
    struct ib_qp_attr attr;
    struct ib_wc wc;
    u32 i, n = 0;

    MUST(!ib_query_qp(qp, &attr, IB_QP_STATE | IB_QP_DEST_QPN, &init) && !s->hr->hw->query_qpc(s->hr, qp->qp_num, &c));
    ITEM(m,
         "\n{\"dev\":\"%s\",\"qpn\":%u,\"scenario\":\"%s\",\"type\":\"%s\",\"state\":\"%s\",\"dest_qpn\":%u,"
         "\"send_cqn\":%u,\"recv_cqn\":%u,\"user\":false,\"hops\":{\"sq\":%lu,\"sge\":%lu,\"rq\":%lu},",
         NAME(s), qp->qp_num, scenes[q].name,
         q == GSI        ? "GSI"
         : q == DATAGRAM ? "UD"
                         : "RC",
         states[attr.qp_state], attr.dest_qp_num, qp->send_cq->res.id, qp->recv_cq->res.id, GET(&c, QPC_SQ_HOP_NUM),
         GET(&c, QPC_SGE_HOP_NUM), GET(&c, QPC_RQ_HOP_NUM));
    if (q == BAD_HOP)
        seq_printf(m, "\"bad_hop\":{\"region\":\"sq\",\"page\":%u,\"right\":\"0x%llx\",\"wrong\":\"0x%llx\"},",
                   s->bad.page, s->bad.right, s->bad.wrong);

    to_error(qp);
    seq_puts(m, "\"outstanding_recvs\":[");
    while (poll_one(qp->send_cq, &wc) || poll_one(qp->recv_cq, &wc)) {
        MUST(wc.status == IB_WC_WR_FLUSH_ERR && wc.qp == qp && n < ARRAY_SIZE(sends));
        if (wc.opcode & IB_WC_RECV)
            ITEM(m, "\"0x%llx\"", wc.wr_id);
        else
            sends[n++] = wc.wr_id;
    }
    MUST(hr_qp->sq.head == hr_qp->sq.tail && hr_qp->rq.head == hr_qp->rq.tail);
    seq_puts(m, "],\"outstanding_sends\":[");
    for (i = 0; i < n; i++)
        ITEM(m, "\"0x%llx\"", sends[i]);
    seq_puts(m, "],\"sends\":[");
    for (i = 0; i < n; i++) {
        typeof(s->sent[0][0])* w = &s->sent[q][(hr_qp->sq.head - n + i) % 64];

        MUST(w->wr_id == sends[i]);
        ITEM(m, "{\"wr_id\":\"0x%llx\",\"opcode\":\"%s\",\"length\":%u,\"remote_addr\":\"0x%llx\",\"rkey\":%u}",
             w->wr_id, ops[w->opcode], w->length, w->remote_addr, w->rkey);
    }
    seq_puts(m, "]}");
}

static void tell_qps(struct seq_file* m, struct standin_stage* s) {
    int q;

    for (q = 0; q < QPS; q++)
        tell_qp(m, s, q);
}

static int tell(struct seq_file* m, void* unused) {
    static const struct {
        const char* key;
        void (*tell)(struct seq_file*, struct standin_stage*);
    } parts[] = {{"eqs", tell_eqs}, {"cqs", tell_cqs}, {"srqs", tell_srqs}, {"qps", tell_qps}};
    static bool told;
    int p, n;

    if (told)
        return -EALREADY;
    told = true;
    for (p = 0; p < ARRAY_SIZE(parts); p++) {
        seq_printf(m, "%s\"%s\":[", p ? "],\n" : "{", parts[p].key);
        for (n = 0; n < devices; n++)
            parts[p].tell(m, stages[n]);
    }
    seq_puts(m, "]}\n");
    return 0;
}

static int truth_open(struct inode* inode, struct file* file) {
    return single_open_size(file, tell, NULL, SZ_1M);
}
