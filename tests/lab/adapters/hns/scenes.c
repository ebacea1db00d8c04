// SPDX-License-Identifier: GPL-2.0
/* The scenes, staged through kernel verbs when the module loads. */

enum { CQ_WRAPPED, CQ_STRADDLE, CQ_SMALL_CQE, CQ_HOP2, CQ_ERROR, CQ_LOGGED, CQ_FULL, CQ_IDLE, CQ_GSI, CQS };
static const char* const cq_names[CQS] = {"wrapped",      "straddle", "cqe32", "hop2", "error_flush",
                                          "error_polled", "full",     "idle",  "gsi"};

enum {
    HOP0,
    HOP1,
    HOP2,
    HOP3,
    EXT_SGE,
    BAD_HOP,
    BIG_PAGES,
    INDEX_WRAP,
    DATAGRAM,
    SHARED_RQ,
    ERROR_FLUSH,
    ERROR_POLLED,
    FULL,
    IDLE,
    GSI,
    QPS
};

/* The hip08's queues are cut to 256 entries, to save memory. */
static const struct standin_scene {
    const char* name;
    u32 hop[3], send_cq, recv_cq, sq, send_sge, rq, recv_sge;
} scenes[QPS] = {
    [HOP0] = {"hop0", {0, 0, 0}, CQ_WRAPPED, CQ_WRAPPED, 128, 4, 128, 3},
    [HOP1] = {"hop1", {1, 1, 1}, CQ_STRADDLE, CQ_STRADDLE, 256, 3, 256, 3},
    /* In these two, one region has 1024 pages and so needs two leaf tables. */
    [HOP2] = {"hop2", {2, 2, 2}, CQ_SMALL_CQE, CQ_SMALL_CQE, 4096, 64, 128, 3},
    [HOP3] = {"hop3", {3, 3, 3}, CQ_HOP2, CQ_HOP2, 256, 4, 4096, 63},
    [EXT_SGE] = {"ext_sge", {2, 1, 2}, CQ_WRAPPED, CQ_SMALL_CQE, 64, 12, 64, 7},
    [BAD_HOP] = {"bad_hop", {2, 1, 2}, CQ_HOP2, CQ_STRADDLE, 256, 2, 64, 1},
    [BIG_PAGES] = {"16k_pages", {2, 1, 2}, CQ_SMALL_CQE, CQ_HOP2, 512, 2, 512, 3},
    [INDEX_WRAP] = {"index_wrap", {2, 1, 2}, CQ_HOP2, CQ_HOP2, 32, 1, 32, 1},
    [DATAGRAM] = {"ud", {2, 1, 2}, CQ_STRADDLE, CQ_WRAPPED, 64, 2, 64, 1},
    [SHARED_RQ] = {"srq", {2, 1, 2}, CQ_SMALL_CQE, CQ_HOP2, 64, 2, 64, 1},
    [ERROR_FLUSH] = {"error_flush", {2, 1, 2}, CQ_ERROR, CQ_ERROR, 64, 2, 64, 1},
    [ERROR_POLLED] = {"error_polled", {2, 1, 2}, CQ_LOGGED, CQ_LOGGED, 64, 2, 64, 1},
    [FULL] = {"full", {2, 1, 2}, CQ_FULL, CQ_FULL, 64, 2, 64, 1},
    [IDLE] = {"idle", {2, 1, 2}, CQ_IDLE, CQ_IDLE, 64, 2, 64, 1},
    [GSI] = {"gsi"}, /* ib_mad's own */
};

static struct standin_stage {
    struct standin* a;
    struct hns_roce_dev* hr;
    struct ib_pd* pd;
    struct ib_ah* ah;
    struct ib_srq* srq;
    dma_addr_t data;
    struct ib_cq* cq[CQS];
    struct ib_qp* qp[QPS];
    struct {
        u64 wr_id, remote_addr;
        u32 opcode, length, rkey;
    } sent[QPS][64]; /* the latest, as posted */
    struct {
        u32 page;
        u64 right, wrong;
    } bad;
} * stages[2];

#define ADAPTER(s, call)                                                                                               \
    ({                                                                                                                 \
        spin_lock_irq(&(s)->a->lock);                                                                                  \
        call;                                                                                                          \
        spin_unlock_irq(&(s)->a->lock);                                                                                \
    })

static u32 fill_sges(struct standin_stage* s, struct ib_sge* sge, int n) {
    u32 total = 0;

    for (; n--; sge++) {
        sge->addr = s->data + between(0, 255) * 8;
        sge->length = between(64, 500);
        sge->lkey = s->pd->local_dma_lkey;
        total += sge->length;
    }
    return total;
}

static void post_send(struct standin_stage* s, int q, u32 max_sge) {
    static const enum ib_wr_opcode ops[] = {IB_WR_SEND, IB_WR_RDMA_WRITE, IB_WR_RDMA_READ};
    static struct ib_sge sge[64];
    u32 n = to_hr_qp(s->qp[q])->sq.head;
    typeof(s->sent[0][0])* note = &s->sent[q][n % 64];
    union {
        struct ib_send_wr wr;
        struct ib_rdma_wr rdma;
        struct ib_ud_wr ud;
    } w;

    memset(&w, 0, sizeof(w));
    w.wr.wr_id = note->wr_id = random64();
    w.wr.opcode = note->opcode = q == DATAGRAM ? IB_WR_SEND : ops[(n + seed) % 3];
    w.wr.send_flags = IB_SEND_SIGNALED;
    w.wr.sg_list = sge;
    w.wr.num_sge = between(1, max_sge);
    note->length = fill_sges(s, sge, w.wr.num_sge);
    note->remote_addr = note->rkey = 0;
    if (q == DATAGRAM) {
        w.ud.ah = s->ah;
        w.ud.remote_qpn = between(8, 0xffffff);
        w.ud.remote_qkey = 0x11111111;
    } else if (w.wr.opcode != IB_WR_SEND) {
        w.rdma.remote_addr = note->remote_addr = random64() >> 16;
        w.rdma.rkey = note->rkey = prandom_u32_state(&rng);
    }
    MUST(!ib_post_send(s->qp[q], &w.wr, NULL));
}

static void post_recv(struct standin_stage* s, int q, u32 max_sge) {
    static struct ib_sge sge[64];
    struct ib_recv_wr wr = {.wr_id = random64(), .sg_list = sge};

    wr.num_sge = between(1, max_sge);
    fill_sges(s, sge, wr.num_sge);
    MUST(!(q == SHARED_RQ ? ib_post_srq_recv(s->srq, &wr, NULL) : ib_post_recv(s->qp[q], &wr, NULL)));
}

/* These also check that the adapter's table walk found the WQE that the driver wrote. */
static void finish_send(struct standin_stage* s, int q, u32 status) {
    struct hns_roce_qp* qp = to_hr_qp(s->qp[q]);
    u32 n = GET(qp_context(s->a, qp->qpn), QPC_SQ_CONSUMER_IDX) % qp->sq.wqe_cnt;

    ADAPTER(s, MUST(complete_send(s->a, qp->qpn, status) == hns_roce_get_send_wqe(qp, n)));
}

static void finish_recv(struct standin_stage* s, int q) {
    struct hns_roce_qp* qp = to_hr_qp(s->qp[q]);
    u32 n = GET(qp_context(s->a, qp->qpn), QPC_RQ_CONSUMER_IDX);
    void* wqe;

    ADAPTER(s, wqe = complete_recv(s->a, qp->qpn, 0));
    MUST(wqe && (q == SHARED_RQ || wqe == hns_roce_get_recv_wqe(qp, n % qp->rq.wqe_cnt)));
}

static void reap(struct ib_cq* cq, enum ib_wc_status status) {
    struct ib_wc wc;

    MUST(ib_poll_cq(cq, 1, &wc) == 1 && wc.status == status);
}

/* Traffic that is over and done with, leaving stale entries behind. */
static void churn(struct standin_stage* s, int q, u32 sends, u32 recvs) {
    while (sends--) {
        post_send(s, q, min(scenes[q].send_sge, 12u));
        finish_send(s, q, 0);
        reap(s->qp[q]->send_cq, IB_WC_SUCCESS);
        cond_resched();
    }
    while (recvs--) {
        post_recv(s, q, min(scenes[q].recv_sge, 3u));
        finish_recv(s, q);
        reap(s->qp[q]->recv_cq, IB_WC_SUCCESS);
    }
}

/* Where to leave a cursor: just short of the end of some lap, or deep in a large ring. */
static u32 resting_place(u32 depth) {
    return depth > 512 ? depth / 2 + between(0, 200) : depth * between(1, 2) - between(1, 10);
}

static void on_completion(struct ib_cq* cq, void* unused) {}

static struct ib_cq* make_cq(struct standin_stage* s, u32 depth, u32 vector) {
    struct ib_cq_init_attr attr = {.cqe = depth, .comp_vector = vector};

    return MADE(ib_create_cq(&s->hr->ib_dev, on_completion, NULL, NULL, &attr));
}

static struct rdma_ah_attr some_peer(void) {
    struct rdma_ah_attr ah = {.type = RDMA_AH_ATTR_TYPE_ROCE, .port_num = 1};
    u8 last = between(2, 254);
    union ib_gid gid = {.raw = {0xfe, 0x80, [11] = 0xff, 0xfe, 0, 0x69, last}};

    rdma_ah_set_grh(&ah, &gid, 0, 1, 64, 0); /* GID 1 is the default RoCE v2 one */
    ether_addr_copy(ah.roce.dmac, (u8[]){2, 0, 0, 0, 0x69, last});
    return ah;
}

static void set_hops(struct hns_roce_caps* caps, const u32* hop) {
    caps->wqe_sq_hop_num = hop[SQ] ?: HNS_ROCE_HOP_NUM_0;
    caps->wqe_sge_hop_num = hop[SGE] ?: HNS_ROCE_HOP_NUM_0;
    caps->wqe_rq_hop_num = hop[RQ] ?: HNS_ROCE_HOP_NUM_0;
}

static struct ib_qp* make_qp(struct standin_stage* s, int q) {
    const struct standin_scene* scene = &scenes[q];
    u32 most = s->a->pdev.revision == PCI_REVISION_ID_HIP08 ? 256 : U32_MAX;
    bool ud = q == DATAGRAM;
    struct ib_qp_init_attr init = {
        .qp_type = ud ? IB_QPT_UD : IB_QPT_RC,
        .srq = q == SHARED_RQ ? s->srq : NULL,
        .sq_sig_type = (q + seed) % 2 ? IB_SIGNAL_ALL_WR : IB_SIGNAL_REQ_WR,
        .send_cq = s->cq[scene->send_cq],
        .recv_cq = s->cq[scene->recv_cq],
        .cap = {min(scene->sq, most), min(scene->rq, most), scene->send_sge, scene->recv_sge}};
    struct ib_qp_attr attr = {.port_num = 1,
                              .qkey = 0x11111111,
                              .path_mtu = IB_MTU_1024,
                              .qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
                              .max_rd_atomic = 16,
                              .max_dest_rd_atomic = 16,
                              .min_rnr_timer = 12,
                              .timeout = 14,
                              .retry_cnt = 7,
                              .rnr_retry = 7};
    struct ib_qp* qp;

    attr.ah_attr = some_peer();
    attr.dest_qp_num = between(8, 0xffffff);
    attr.sq_psn = between(0, 0xffffff);
    attr.rq_psn = between(0, 0xffffff);

    /* The driver reads the hop counts twice: at creation, and on the way to RTR. */
    set_hops(&s->hr->caps, scene->hop);
    s->hr->caps.mtt_buf_pg_sz = q == BIG_PAGES ? 2 : 0;
    qp = MADE(ib_create_qp(s->pd, &init));
    attr.qp_state = IB_QPS_INIT;
    MUST(
        !ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_PKEY_INDEX | IB_QP_PORT | (ud ? IB_QP_QKEY : IB_QP_ACCESS_FLAGS)));
    attr.qp_state = IB_QPS_RTR;
    MUST(!ib_modify_qp(qp, &attr,
                       IB_QP_STATE | (ud ? 0
                                         : IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN |
                                               IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER)));
    attr.qp_state = IB_QPS_RTS;
    MUST(!ib_modify_qp(qp, &attr,
                       IB_QP_STATE | IB_QP_SQ_PSN |
                           (ud ? 0 : IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC)));
    set_hops(&s->hr->caps, scenes[IDLE].hop);
    s->hr->caps.mtt_buf_pg_sz = 0;
    return qp;
}

static void make_objects(struct standin_stage* s) {
    struct ib_srq_init_attr srq = {.srq_type = IB_SRQT_BASIC, .attr = {.max_wr = 64, .max_sge = 1}};
    struct hns_roce_caps* caps = &s->hr->caps;
    u32 cqe_sz = caps->cqe_sz, hop = caps->cqe_hop_num, ba_pg = caps->cqe_ba_pg_sz;
    struct rdma_ah_attr peer = some_peer();
    struct ib_cq* filler[62];
    int i, fillers = between(57, 62);

    MUST(dma_alloc_coherent(s->hr->dev, SZ_4K, &s->data, GFP_KERNEL));
    s->pd = MADE(ib_alloc_pd(&s->hr->ib_dev, 0));
    s->ah = MADE(rdma_create_ah(s->pd, &peer, RDMA_CREATE_AH_SLEEPABLE));
    s->srq = MADE(ib_create_srq(s->pd, &srq));
    MADE(ib_alloc_mr(s->pd, IB_MR_TYPE_MEM_REG, 16)); /* never used; there for netlink */

    /* Short-lived objects part tracking ids from CQNs, and spread contexts over HEM chunks. */
    for (i = between(3, 9); i--;)
        ib_destroy_cq(make_cq(s, 64, 0));
    for (i = 0; i < fillers; i++)
        filler[i] = make_cq(s, 64, 0);
    for (i = 0; i < CQ_GSI; i++) {
        caps->cqe_sz = i == CQ_SMALL_CQE ? 32 : cqe_sz;
        caps->cqe_hop_num = i == CQ_HOP2 ? 2 : hop;
        caps->cqe_ba_pg_sz = i == CQ_HOP2 ? 0 : ba_pg;
        s->cq[i] = make_cq(s, i >= CQ_ERROR ? 64 : 128 << between(0, 1), i % CEQS);
    }
    for (i = 0; i < fillers; i++)
        ib_destroy_cq(filler[i]);
    for (i = between(1, 8); i--;)
        ib_destroy_qp(make_qp(s, IDLE));
    for (i = 0; i < GSI; i++)
        s->qp[i] = make_qp(s, i);
    s->qp[GSI] = &MADE(__hns_roce_qp_lookup(s->hr, 1))->ibqp;
    s->cq[CQ_GSI] = s->qp[GSI]->recv_cq;
}

/* Use QP q until its CQ's consumer is at this place in a pair of laps. */
static void park_cq(struct standin_stage* s, int q, u32 laps, int offset) {
    struct hns_roce_cq* cq = to_hr_cq(s->qp[q]->recv_cq);

    churn(s, q, 0, (laps * cq->cq_depth + offset - cq->cons_index) % (2 * cq->cq_depth));
}

/* Wait for the work that the driver has deferred. */
static void settle(struct standin_stage* s) {
    int n;

    irq_work_sync(&s->a->irq_work);
    for (n = 0; n < CEQS; n++)
        flush_work(&s->hr->eq_table.eq[n].work);
    flush_workqueue(s->hr->irq_workq);
}

static void to_error(struct ib_qp* qp) {
    struct ib_qp_attr attr = {.qp_state = IB_QPS_ERR};

    MUST(!ib_modify_qp(qp, &attr, IB_QP_STATE));
}

static void corrupt_hop(struct standin_stage* s) {
    struct hns_roce_qp* qp = to_hr_qp(s->qp[BAD_HOP]);
    u32 offset = (qp->sq.head - 1) % qp->sq.wqe_cnt * 64;
    u64* entry = leaf(s->a, qp_ring(qp_context(s->a, qp->qpn), SQ), offset);

    s->bad.page = offset / SZ_4K;
    s->bad.right = *entry;
    MUST(*entry == hns_roce_buf_page(qp->mtr.kmem, s->bad.page));
    *entry = s->bad.wrong = hns_roce_buf_page(to_hr_qp(s->qp[HOP1])->mtr.kmem, between(0, 3));
}

static struct standin_stage* stage(struct standin* a) {
    static const u8 errors[] = {HNS_ROCE_CQE_V2_LOCAL_PROT_ERR, HNS_ROCE_CQE_V2_REMOTE_OP_ERR,
                                HNS_ROCE_CQE_V2_TRANSPORT_RETRY_EXC_ERR, HNS_ROCE_CQE_V2_REMOTE_ACCESS_ERR};
    struct standin_stage* s = MADE(kvzalloc(sizeof(*s), GFP_KERNEL));
    bool hip09 = a->pdev.revision == PCI_REVISION_ID_HIP09;
    struct hns_roce_eq* aeq;
    int q, i;

    s->a = a;
    s->hr = a->handle.priv;
    aeq = &s->hr->eq_table.eq[AEQ];
    make_objects(s);

    /* The past. The SRQ keeps receives posted, so that its slots get out of order. */
    for (i = 0; i < 5; i++)
        post_recv(s, SHARED_RQ, 1);
    for (q = 0; q < IDLE; q++) {
        struct hns_roce_qp* qp = to_hr_qp(s->qp[q]);
        u32 sends = resting_place(qp->sq.wqe_cnt), recvs = resting_place(qp->rq.wqe_cnt ?: 64);

        if (q == INDEX_WRAP)
            sends = 0x10000 - between(1, 10);
        if (q == BAD_HOP)
            sends = 64 * between(1, 3) + between(0, 40);
        ib_req_notify_cq(s->qp[q]->send_cq, IB_CQ_NEXT_COMP);
        churn(s, q, sends, recvs);
    }
    park_cq(s, HOP0, 1, between(1, 40));
    park_cq(s, HOP1, between(0, 1), -between(2, 8));

    /* The present: completions of different QPs interleave, and more work is posted behind them. */
    for (q = 0; q < FULL; q++) {
        for (i = between(12, 20); i--;)
            post_send(s, q, scenes[q].send_sge);
        for (i = between(12, 20); i--;)
            post_recv(s, q, scenes[q].recv_sge);
    }
    for (i = 0; i < 5; i++)
        for (q = 0; q < ERROR_POLLED; q++) {
            if (i < 2 || between(0, 1))
                finish_send(s, q, 0);
            if (i < 2 || between(0, 1))
                finish_recv(s, q);
        }
    for (i = 0; i < 64; i++) { /* a full SQ, all of it completed into a full CQ, and a full RQ */
        post_send(s, FULL, 2);
        finish_send(s, FULL, 0);
        post_recv(s, FULL, 1);
    }

    finish_send(s, ERROR_FLUSH, errors[between(0, 3)]);
    to_error(s->qp[ERROR_FLUSH]);
    /* Polling this error makes the driver log it, and flush the QP of its own accord. */
    finish_send(s, ERROR_POLLED, HNS_ROCE_CQE_V2_REMOTE_ACCESS_ERR);
    reap(s->cq[CQ_LOGGED], IB_WC_REM_ACCESS_ERR);
    settle(s);
    corrupt_hop(s);

    /* Every mailbox command uses an AEQ entry. Make the hip09's last events straddle the end. */
    while (hip09 && aeq->cons_index < aeq->entries - 2) {
        struct hns_roce_v2_cq_context cqc;

        MUST(!s->hr->hw->query_cqc(s->hr, to_hr_cq(s->cq[CQ_IDLE])->cqn, &cqc));
    }
    settle(s);

    /* No more interrupts. The mailbox is polled from here on, so later queries leave the AEQ alone. */
    hns_roce_cmd_use_polling(s->hr);
    a->masked = true;
    for (i = between(1, 3); i--;)
        ADAPTER(s, async_event(a, HNS_ROCE_EVENT_TYPE_COMM_EST, s->qp[i]->qp_num));
    ADAPTER(s, async_event(a, HNS_ROCE_EVENT_TYPE_WQ_CATAS_ERROR, s->qp[ERROR_FLUSH]->qp_num));
    ADAPTER(s, async_event(a, HNS_ROCE_EVENT_TYPE_CQ_OVERFLOW, to_hr_cq(s->cq[CQ_FULL])->cqn));
    for (q = HOP0; q <= HOP2; q++) {
        ib_req_notify_cq(s->qp[q]->recv_cq, IB_CQ_NEXT_COMP);
        finish_recv(s, q);
    }

    /* For the processes that follow: on x86, libhns 44 crashes when it writes a WQE straight to the adapter. */
    s->hr->caps.flags &= ~HNS_ROCE_CAP_FLAG_DIRECT_WQE;
    return s;
}
