// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel verbs user that leaves hfi1_0's queues in known states. Commands are
 * written to /proc/hfi1_standin; reading it, once, drains the queues through the
 * driver and prints what came out.
 */
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include "standin.h"

static unsigned int seed;
module_param(seed, uint, 0);

#define BUFFER SZ_16K /* first half: what is sent; second half: where it lands */
#define LANDING (BUFFER / 2)
#define RECV_LEN 4096
#define QKEY 0x11223344
#define MAX_DEPTH 32

#define MUST(ok)                                                                                                       \
    do {                                                                                                               \
        if (!(ok))                                                                                                     \
            panic("hfi1 stand-in: %s:%d: %s", __func__, __LINE__, #ok);                                                \
    } while (0)
#define MUST_PTR(e)                                                                                                    \
    ({                                                                                                                 \
        typeof(e) p_ = (e);                                                                                            \
        MUST(!IS_ERR_OR_NULL(p_));                                                                                     \
        p_;                                                                                                            \
    })

struct send {
    u64 wr_id, remote_addr;
    u32 length, rkey;
    enum ib_wr_opcode opcode;
};

struct qp {
    struct ib_qp* ib;
    struct qp* peer;
    const char* scenario;
    u32 depth;
    /* Work is completed in order, so a ring and two counters track each queue. */
    struct send sends[MAX_DEPTH];
    u64 recvs[MAX_DEPTH];
    u32 sends_posted, sends_done, recvs_posted, recvs_done;
};

static struct rnd_state rng;
static struct ib_device* ibdev;
static struct ib_pd* pd;
static struct ib_mr* mr;
static struct ib_ah* ah;
static u8* buffer;
static struct qp qps[24];
static struct ib_cq* cqs[48];
static int n_qps, n_cqs;

static u32 between(u32 low, u32 high) {
    return low + prandom_u32_state(&rng) % (high - low + 1);
}

static u64 random64(void) {
    u64 high = prandom_u32_state(&rng);

    return high << 32 | prandom_u32_state(&rng);
}

static struct ib_cq* new_cq(u32 entries) {
    struct ib_cq_init_attr attr = {.cqe = entries};

    return cqs[n_cqs++] = MUST_PTR(ib_create_cq(ibdev, NULL, NULL, NULL, &attr));
}

static struct qp* new_qp(const char* scenario, enum ib_qp_type type, struct ib_cq* send_cq, struct ib_cq* recv_cq) {
    struct qp* q = &qps[n_qps++];
    struct ib_qp_init_attr init = {
        .qp_type = type,
        .send_cq = send_cq,
        .recv_cq = recv_cq,
        .sq_sig_type = IB_SIGNAL_REQ_WR,
    };

    q->scenario = scenario;
    q->depth = init.cap.max_send_wr = init.cap.max_recv_wr = between(12, 24);
    init.cap.max_send_sge = between(2, 4);
    init.cap.max_recv_sge = between(1, 4);
    q->ib = MUST_PTR(ib_create_qp(pd, &init));
    return q;
}

static void modify(struct qp* q, struct ib_qp_attr* attr, enum ib_qp_state state, int mask) {
    attr->qp_state = state;
    MUST(!ib_modify_qp(q->ib, attr, IB_QP_STATE | mask));
}

static struct rdma_ah_attr path(void) {
    return (struct rdma_ah_attr){.type = RDMA_AH_ATTR_TYPE_OPA, .port_num = 1, .opa.dlid = PEER_LID};
}

static void fill_recvs(struct qp* q) {
    while (q->recvs_posted - q->recvs_done < q->depth - 1) {
        struct ib_sge sge = {(u64)buffer + LANDING, RECV_LEN, pd->local_dma_lkey};
        struct ib_recv_wr wr = {.wr_id = random64(), .sg_list = &sge, .num_sge = 1};

        q->recvs[q->recvs_posted++ % MAX_DEPTH] = wr.wr_id;
        MUST(!ib_post_recv(q->ib, &wr, NULL));
    }
}

static void start(struct qp* q, struct qp* peer, u32 sq_psn, u32 rq_psn) {
    struct ib_qp_attr attr = {
        .port_num = 1,
        .qkey = QKEY,
        .sq_psn = sq_psn,
        .rq_psn = rq_psn,
        .ah_attr = path(),
        .qp_access_flags = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC,
        .dest_qp_num = peer->ib->qp_num,
        .path_mtu = IB_MTU_1024,
        .max_rd_atomic = 2,
        .max_dest_rd_atomic = 2,
        .timeout = 31,
        .retry_cnt = 7,
        .rnr_retry = 7, /* no retry for two hours */
    };
    bool rc = q->ib->qp_type == IB_QPT_RC;

    q->peer = peer;
    modify(q, &attr, IB_QPS_INIT, IB_QP_PKEY_INDEX | IB_QP_PORT | (rc ? IB_QP_ACCESS_FLAGS : IB_QP_QKEY));
    modify(q, &attr, IB_QPS_RTR,
           !rc ? 0
               : IB_QP_AV | IB_QP_PATH_MTU | IB_QP_DEST_QPN | IB_QP_RQ_PSN | IB_QP_MAX_DEST_RD_ATOMIC |
                     IB_QP_MIN_RNR_TIMER);
    modify(q, &attr, IB_QPS_RTS,
           IB_QP_SQ_PSN | (!rc ? 0 : IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY | IB_QP_MAX_QP_RD_ATOMIC));
    fill_recvs(q);
}

/* Returns the sender, which has one CQ of the given size; its peer has two. */
static struct qp* new_pair(const char* scenario, enum ib_qp_type type, u32 entries) {
    struct ib_cq *shared = new_cq(entries), *send_cq = new_cq(between(56, 70)), *recv_cq = new_cq(between(56, 70));
    struct qp *a = new_qp(scenario, type, shared, shared), *b = new_qp(scenario, type, send_cq, recv_cq);
    u32 there = between(0, 0xff0000), back = between(0, 0xff0000);

    if (seed % 2) /* hfi1's sequence numbers have 31 bits, and will pass the usual 24 */
        there |= 0xfffff0;
    start(a, b, there, back);
    start(b, a, back, there);
    return a;
}

static void post_with_key(struct qp* q, enum ib_wr_opcode opcode, u32 length, u32 rkey) {
    union {
        struct ib_send_wr wr;
        struct ib_rdma_wr rdma;
        struct ib_atomic_wr atomic;
        struct ib_ud_wr ud;
    } u = {};
    bool atomic = opcode == IB_WR_ATOMIC_FETCH_AND_ADD, inbound = atomic || opcode == IB_WR_RDMA_READ;
    struct send* s = &q->sends[q->sends_posted++ % MAX_DEPTH];
    u64 local = (u64)buffer + (inbound ? LANDING : 0) + 8 * between(0, 255);
    u64 remote = mr->iova + LANDING + 8 * between(0, 255);
    struct ib_sge sge[2];
    u32 split;

    *s = (struct send){.wr_id = random64(), .opcode = opcode, .length = atomic ? 8 : length};
    split = atomic || between(0, 1) ? s->length : s->length / 2;
    sge[0] = (struct ib_sge){local, split, pd->local_dma_lkey};
    sge[1] = (struct ib_sge){local + split + 64, s->length - split, pd->local_dma_lkey};
    u.wr = (struct ib_send_wr){
        .wr_id = s->wr_id,
        .opcode = opcode,
        .send_flags = IB_SEND_SIGNALED,
        .sg_list = sge,
        .num_sge = split < s->length ? 2 : 1,
    };
    if (opcode == IB_WR_SEND_WITH_IMM || opcode == IB_WR_RDMA_WRITE_WITH_IMM)
        u.wr.ex.imm_data = cpu_to_be32(prandom_u32_state(&rng));
    if (q->ib->qp_type == IB_QPT_UD) {
        u.ud.ah = ah;
        u.ud.remote_qpn = q->peer->ib->qp_num;
        u.ud.remote_qkey = QKEY;
    } else if (atomic) {
        u.atomic.remote_addr = s->remote_addr = remote;
        u.atomic.rkey = s->rkey = rkey;
        u.atomic.compare_add = 1;
    } else if (opcode != IB_WR_SEND && opcode != IB_WR_SEND_WITH_IMM) {
        u.rdma.remote_addr = s->remote_addr = remote;
        u.rdma.rkey = s->rkey = rkey;
    }
    MUST(!ib_post_send(q->ib, &u.wr, NULL));
}

static void post(struct qp* q, enum ib_wr_opcode opcode, u32 length) {
    post_with_key(q, opcode, length, mr->rkey);
}

static const char* const opcode_names[] = {
    [IB_WR_RDMA_WRITE] = "RDMA_WRITE",
    [IB_WR_RDMA_WRITE_WITH_IMM] = "RDMA_WRITE_WITH_IMM",
    [IB_WR_SEND] = "SEND",
    [IB_WR_SEND_WITH_IMM] = "SEND_WITH_IMM",
    [IB_WR_RDMA_READ] = "RDMA_READ",
    [IB_WR_ATOMIC_FETCH_AND_ADD] = "ATOMIC_FETCH_AND_ADD",
};

static void post_any(struct qp* q) {
    enum ib_wr_opcode opcode;

    do
        opcode = between(0, ARRAY_SIZE(opcode_names) - 1);
    while (!opcode_names[opcode]);
    post(q, opcode, between(0, 1) ? between(2, 200) : between(2, 3000));
}

/* Poll one completion, which must be for the oldest request of one of its QP's queues. */
static bool poll_one(struct ib_cq* cq, struct ib_wc* wc) {
    struct qp* q = qps;

    if (ib_poll_cq(cq, 1, wc) != 1)
        return false;
    while (q->ib != wc->qp)
        q++;
    if (wc->opcode & IB_WC_RECV)
        MUST(wc->wr_id == q->recvs[q->recvs_done++ % MAX_DEPTH]);
    else
        MUST(wc->wr_id == q->sends[q->sends_done++ % MAX_DEPTH].wr_id);
    return true;
}

/* Let everything posted succeed, and poll it. */
static void settle(struct qp* q) {
    struct ib_wc wc;

    adapter_run();
    while (poll_one(q->ib->send_cq, &wc) || poll_one(q->peer->ib->recv_cq, &wc))
        MUST(wc.status == IB_WC_SUCCESS);
    MUST(q->sends_done == q->sends_posted);
    fill_recvs(q->peer);
}

static void exchange(struct qp* q) {
    post(q, IB_WR_SEND, between(2, 1000));
    settle(q);
}

/* Take the work queues round at least once. */
static struct qp* warm_pair(const char* scenario, enum ib_qp_type type, u32 entries) {
    struct qp* q = new_pair(scenario, type, entries);
    int n = between(30, 60);

    while (n--) {
        if (type == IB_QPT_RC) {
            post_any(q);
            settle(q);
        }
        exchange(q);
    }
    return q;
}

static void register_buffer(struct qp* q) {
    struct ib_reg_wr wr = {
        .wr.opcode = IB_WR_REG_MR,
        .access = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC,
    };
    struct scatterlist sg;

    mr = MUST_PTR(ib_alloc_mr(pd, IB_MR_TYPE_MEM_REG, BUFFER / PAGE_SIZE));
    sg_init_one(&sg, buffer, BUFFER);
    MUST(ib_dma_map_sg(ibdev, &sg, 1, DMA_BIDIRECTIONAL) == 1 && ib_map_mr_sg(mr, &sg, 1, NULL, PAGE_SIZE) == 1);
    ib_update_fast_reg_key(mr, between(1, 255));
    wr.mr = mr;
    wr.key = mr->rkey;
    MUST(!ib_post_send(q->ib, &wr.wr, NULL)); /* done at once; takes no slot */
}

static void stage(void) {
    struct qp *q, *rc, *ud, *stalled, *unacked, *partial;
    struct rdma_ah_attr attr = path();
    struct sdma_engine* sde;
    struct rvt_cq* cq;
    unsigned int ctxt;
    int n;

    buffer = MUST_PTR(kzalloc(BUFFER, GFP_KERNEL));
    prandom_bytes_state(&rng, buffer, LANDING);
    pd = MUST_PTR(ib_alloc_pd(ibdev, 0));
    ah = MUST_PTR(rdma_create_ah(pd, &attr, RDMA_CREATE_AH_SLEEPABLE));
    register_buffer(new_pair("idle", IB_QPT_RC, 64));

    /* Unpolled completions that cross the end of their ring. */
    q = warm_pair("wrapped_cq", IB_QPT_RC, between(40, 50));
    cq = ibcq_to_rvtcq(q->ib->send_cq);
    for (n = between(0, 3); cq->kqueue->head != cq->ibcq.cqe - n;)
        exchange(q);
    for (n = between(6, 10); n--;)
        post_any(q);
    adapter_run();
    MUST(cq->kqueue->head < cq->kqueue->tail);

    /* Successes, a write that the peer refuses, then flushes on both sides. */
    q = warm_pair("error_flush", IB_QPT_RC, 64);
    for (n = between(1, 3); n--;)
        post(q, IB_WR_SEND, between(2, 2000));
    adapter_run();
    post_with_key(q, IB_WR_RDMA_WRITE, between(2, 900), mr->rkey ^ 0x100);
    for (n = between(2, 5); n--;)
        post_any(q);
    adapter_run();

    partial = warm_pair("partial_recv", IB_QPT_RC, 64);
    unacked = warm_pair("unacked", IB_QPT_RC, 64);
    stalled = warm_pair("sdma_stalled", IB_QPT_UD, 64);
    rc = warm_pair("rx_pending", IB_QPT_RC, 64);
    ud = warm_pair("rx_pending", IB_QPT_UD, 64);

    /* A damaged datagram that the driver does see, and logs. */
    faults.corrupt_in = 1;
    exchange(ud);

    /* Only a message's first packet arrives: its receive has left the ring but is not complete. */
    faults.cut_after = 1;
    post(partial, IB_WR_SEND, between(2100, 3000));
    adapter_run();

    /* Sends that cross the end of their ring and are never answered. */
    faults.cut_after = -1;
    while (ibqp_to_rvtqp(unacked->ib)->s_head != ibqp_to_rvtqp(unacked->ib)->s_size - 3)
        exchange(unacked);
    faults.cut_after = 0;
    post(unacked, IB_WR_RDMA_WRITE, between(2, 3000));
    for (n = between(5, 10); n--;)
        post_any(unacked);
    adapter_run();
    faults.cut_after = -1;

    /* Packets that cross the end of two header queues, with no interrupt taken. */
    ctxt = adapter_context_of(rc->peer->ib->qp_num, false);
    for (n = between(2, 3); adapter_entries_to_end(ctxt) > n || adapter_entries_to_end(ctxt) < n - 1;)
        exchange(rc);
    for (n = between(1, 3); adapter_entries_to_end(HFI1_CTRL_CTXT) != n;)
        exchange(ud);
    faults.rx_masked = true;
    faults.missequence_in = between(1, 4); /* the driver skips such an entry in the control context */
    for (n = between(5, 9); n--;)
        post(ud, between(0, 1) ? IB_WR_SEND : IB_WR_SEND_WITH_IMM, between(2, 300));
    adapter_run();
    faults.corrupt_in = between(2, 4);
    post(rc, IB_WR_SEND, between(1025, 1200));
    post(rc, IB_WR_RDMA_READ, between(2, 300));
    for (n = between(3, 7); n--;)
        post(rc, between(0, 1) ? IB_WR_SEND : IB_WR_RDMA_WRITE, between(2, 300));
    adapter_run();
    MUST(!faults.corrupt_in);

    /* Descriptors that cross the end of an engine's ring and are never fetched. */
    faults.cut_after = 0;
    sde = ((struct hfi1_qp_priv*)ibqp_to_rvtqp(stalled->ib)->priv)->s_sde;
    while (sde->descq_cnt - (sde->descq_tail & sde->sdma_mask) > 4)
        exchange(stalled);
    faults.sdma_stalled = true;
    for (n = between(3, 6); n--;)
        post(stalled, IB_WR_SEND, between(2, 1000));
    adapter_run();
}

/* The truth. */
static struct seq_file* out;
#define say(...) seq_printf(out, __VA_ARGS__)
#define DEV "\"dev\":\"%s\""

/* Begin a list's element. */
static void next(void) {
    if (out->buf[out->count - 1] != '[')
        say(",");
}

static void tell_cqs(void) {
    struct ib_wc wc;
    int i;

    for (i = 0; i < n_cqs; i++) {
        next();
        say("\n{" DEV ",\"cqn\":%u,\"user\":false,\"unpolled\":[", ibdev->name, cqs[i]->res.id);
        while (poll_one(cqs[i], &wc)) {
            next();
            say("{\"wr_id\":\"0x%llx\",\"status\":%d,\"opcode\":%d,\"qpn\":%u,\"byte_len\":%u,\"vendor_err\":%u}",
                wc.wr_id, wc.status, wc.opcode, wc.qp->qp_num, wc.byte_len, wc.vendor_err);
        }
        say("]}");
    }
}

/* From the driver's own listing of each ring. */
static void tell_sdma(void) {
    struct seq_file text = {.buf = MUST_PTR(kmalloc(SZ_16K, GFP_KERNEL)), .size = SZ_16K};
    unsigned int i, len;
    char* p;
    u64 addr;

    for (i = 0; i < dd->num_sdma; i++) {
        text.count = 0;
        DRIVER(sdma_seqfile_dump_sde)(&text, &dd->per_sdma[i]);
        MUST(!seq_has_overflowed(&text));
        next();
        say("\n{" DEV ",\"engine\":%u,\"pending\":[", ibdev->name, i);
        for (p = text.buf; (p = strstr(p + 1, " addr:"));) {
            MUST(sscanf(p, " addr:0x%llx gen:%*u len:%u", &addr, &len) == 2);
            next();
            say("{\"addr\":\"0x%llx\",\"len\":%u}", addr, len);
        }
        say("]}");
    }
    kfree(text.buf);
}

/* What the driver makes of the credit returns that it has not looked at yet. */
static void tell_credits(void) {
    int i;

    for (i = 0; i < dd->num_send_contexts; i++) {
        struct send_context* sc = dd->send_contexts[i].sc;
        unsigned long was;

        if (!sc || sc->type == SC_USER)
            continue;
        was = sc->free;
        DRIVER(sc_release_update)(sc);
        next();
        say("\n{" DEV ",\"index\":%d,\"hw_context\":%u,\"fill\":%lu,\"free\":%lu,\"newly_freed\":%lu}", ibdev->name, i,
            sc->hw_context, sc->fill, was, sc->free - was);
    }
}

/* Outstanding requests are those that come out when the QP is flushed. */
static void tell_qp(struct qp* q) {
    static const char* const states[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    u32 first_send = q->sends_done, first_recv = q->recvs_done, i;
    struct ib_qp_init_attr init;
    struct ib_qp_attr attr;
    struct ib_wc wc;

    MUST(!ib_query_qp(q->ib, &attr, IB_QP_STATE | IB_QP_DEST_QPN, &init));
    next();
    say("\n{" DEV ",\"qpn\":%u,\"scenario\":\"%s\",\"type\":\"%s\",\"state\":\"%s\",\"dest_qpn\":%u,"
        "\"send_cqn\":%u,\"recv_cqn\":%u,\"user\":false",
        ibdev->name, q->ib->qp_num, q->scenario, init.qp_type == IB_QPT_RC ? "RC" : "UD", states[attr.qp_state],
        attr.dest_qp_num, init.send_cq->res.id, init.recv_cq->res.id);

    modify(q, &attr, IB_QPS_ERR, 0);
    adapter_run();
    while (poll_one(q->ib->send_cq, &wc) || poll_one(q->ib->recv_cq, &wc))
        ;
    MUST(q->sends_done == q->sends_posted && q->recvs_done == q->recvs_posted);

    say(",\"outstanding_recvs\":[");
    for (i = first_recv; i != q->recvs_done; i++) {
        next();
        say("\"0x%llx\"", q->recvs[i % MAX_DEPTH]);
    }
    say("],\"outstanding_sends\":[");
    for (i = first_send; i != q->sends_done; i++) {
        next();
        say("\"0x%llx\"", q->sends[i % MAX_DEPTH].wr_id);
    }
    say("],\"sends\":[");
    for (i = first_send; i != q->sends_done; i++) {
        struct send* s = &q->sends[i % MAX_DEPTH];

        next();
        say("{\"wr_id\":\"0x%llx\",\"opcode\":\"%s\",\"length\":%u,\"remote_addr\":\"0x%llx\",\"rkey\":%u}", s->wr_id,
            opcode_names[s->opcode], s->length, s->remote_addr, s->rkey);
    }
    say("]}");
}

/* Called by the driver's interrupt handler; the driver's own function then parses the packet. */
static void tell_packet(struct hfi1_packet* p) {
    u64 rhf = p->rhf;
    u32 i;

    (*DRIVER(normal_rhf_rcv_functions))[p->etype](p);
    next();
    say("\n {\"opcode\":%u,\"qpn\":%u,\"psn\":%u,\"rhf\":\"0x%llx\",\"payload\":\"", p->opcode, ib_bth_get_qpn(p->ohdr),
        ib_bth_get_psn(p->ohdr) & PSN_MASK, rhf);
    for (i = 0; p->payload && i < p->tlen - p->hlen - p->pad - 4; i++)
        say("%02x", ((u8*)p->payload)[i]);
    say("\"}");
}

static void tell_context(struct hfi1_ctxtdata* rcd) {
    static const rhf_rcv_function_ptr telling[8] = {[0 ... 7] = tell_packet};
    bool user = rcd->ctxt >= dd->first_dyn_alloc_ctxt;

    next();
    say("\n{" DEV ",\"ctxt\":%u,\"user\":%s,\"scenario\":\"%s\"", ibdev->name, rcd->ctxt, user ? "true" : "false",
        !user                          ? (get_dma_rtail_setting(rcd) ? "dma_rtail" : "sequence")
        : rcd->ctxt == faults.bad_ctxt ? "bad_mapping"
                                       : "good_mapping");
    if (user)
        say(",\"hdrq\":{\"bus\":\"0x%llx\",\"phys\":\"0x%llx\",\"user_va\":\"0x%lx\"}", rcd->rcvhdrq_dma,
            PFN_PHYS(vmalloc_to_pfn(rcd->rcvhdrq)), hdrq_user_va[rcd->ctxt]);
    say(",\"pending\":[");
    if (!user) {
        rcd->rhf_rcv_function_map = telling;
        adapter_interrupt(rcd);
        rcd->rhf_rcv_function_map = *DRIVER(normal_rhf_rcv_functions);
    }
    say("]}");
}

static int tell(struct seq_file* file, void* unused) {
    int i;

    MUST(!out);
    out = file;
    say("{\"eqs\":[],\n\"cqs\":[");
    tell_cqs();
    say("],\n\"sdma\":[");
    tell_sdma();
    say("],\n\"credits\":[");
    tell_credits();
    say("],\n\"qps\":[");
    faults.sdma_stalled = false; /* a flush waits for the engine; the wire stays cut */
    for (i = 0; i < n_qps; i++)
        tell_qp(&qps[i]);
    say("],\n\"contexts\":[");
    for (i = 0; i < dd->num_rcv_contexts; i++)
        if (dd->rcd[i])
            tell_context(dd->rcd[i]);
    say("]}\n");
    return 0;
}

static int truth_open(struct inode* inode, struct file* file) {
    return single_open_size(file, tell, NULL, SZ_256K);
}

/* "run" the adapter until it is idle, do so and "lose" every packet, or "stage". */
static ssize_t command(struct file* file, const char __user* text, size_t len, loff_t* pos) {
    char c;

    if (get_user(c, text))
        return -EFAULT;
    if (pd) /* already staged */
        return -EBUSY;
    faults.cut_after = c == 'l' ? 0 : -1;
    if (c == 's')
        stage();
    else
        adapter_run();
    return len;
}

static const struct proc_ops ops = {
    .proc_open = truth_open,
    .proc_read = seq_read,
    .proc_write = command,
    .proc_release = single_release,
};

/* There is no way back: the driver keeps pointers into this module, so failures panic. */
static int __init standin_init(void) {
    prandom_seed_state(&rng, seed * 0x9e3779b97f4a7c15ULL + 1);
    MUST(!adapter_probe());
    ibdev = &dd->verbs_dev.rdi.ibdev;
    faults.bad_ctxt = dd->first_dyn_alloc_ctxt + seed % 2;
    MUST_PTR(proc_create("hfi1_standin", 0600, NULL, &ops));
    return 0;
}
module_init(standin_init);

MODULE_DESCRIPTION("Stand-in for an Omni-Path adapter, for test guests only");
MODULE_LICENSE("GPL");
