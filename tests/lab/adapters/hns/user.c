// SPDX-License-Identifier: GPL-2.0
/*
 * A user-space consumer of the stand-in adapters, through the stock libibverbs and libhns.
 *   user SEED READY_FILE ANSWER_FILE
 * Stages its queues, creates READY_FILE, and on SIGUSR1 drains them into ANSWER_FILE.
 * wr_ids are given as null: only the library's heap holds them.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <infiniband/verbs.h>
#include "control.h"

#define CHECK(ok)                                                                                                      \
    do {                                                                                                               \
        if (!(ok)) {                                                                                                   \
            fprintf(stderr, "hns user: line %d: %s: %m\n", __LINE__, #ok);                                             \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

enum { DEPTH = 128, MAX_SGE = 6, REGION_SIZE = 3 << 20, REMOTE_ACCESS_ERR = 0x13 };

struct scene {
    const char* name;
    unsigned device, sent;
    bool is_quiet; /* only every fourth send is signalled */
    struct ibv_qp* qp;
    struct send {
        uint64_t remote_addr;
        uint32_t length, rkey;
        enum ibv_wr_opcode opcode;
    } log[DEPTH];
};

static struct scene scenes[16];
static int num_scenes, standin;

static int hw(struct scene* s, enum standin_op op, uint32_t status) {
    return ioctl(standin, STANDIN_IOCTL, &(struct standin_call){op, s->device, s->qp->qp_num, status});
}

static unsigned pick(unsigned low, unsigned high) {
    return low + random() % (high - low + 1);
}

static struct ibv_pd* open_device(unsigned device) {
    struct ibv_device** d = ibv_get_device_list(NULL);
    struct ibv_context* context;
    struct ibv_pd* pd;

    while (d && *d && strcmp(ibv_get_device_name(*d), device ? "hns_1" : "hns_0"))
        d++;
    CHECK(d && *d && (context = ibv_open_device(*d)) && (pd = ibv_alloc_pd(context)));
    return pd;
}

static struct scene* new_rc(const char* name, unsigned device, struct ibv_pd* pd) {
    static const int masks[] = {
        [IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        [IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                        IBV_QP_MIN_RNR_TIMER,
        [IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
    };
    struct ibv_cq* cq = ibv_create_cq(pd->context, 2 * DEPTH, NULL, NULL, 0);
    struct ibv_qp_init_attr init = {
        .qp_type = IBV_QPT_RC, .send_cq = cq, .recv_cq = cq, .cap = {DEPTH, DEPTH, MAX_SGE, 2, 0}};
    /* RoCE v1 to a link-local address needs no neighbour. */
    struct ibv_qp_attr attr = {
        .port_num = 1,
        .path_mtu = IBV_MTU_1024,
        .dest_qp_num = pick(0x100, 0xffff),
        .timeout = 14,
        .ah_attr = {.port_num = 1, .is_global = 1, .grh.dgid.raw = {0xfe, 0x80, [11] = 0xff, 0xfe, 0, 0x69, 1}},
    };
    struct scene* s = &scenes[num_scenes++];

    *s = (struct scene){.name = name, .device = device};
    CHECK(cq && (s->qp = ibv_create_qp(pd, &init)));
    for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
        CHECK(!ibv_modify_qp(s->qp, &attr, IBV_QP_STATE | masks[attr.qp_state]));
    return s;
}

/* The wr_id of a send is its sequence number. */
static void post_sends(struct scene* s, int n) {
    static const enum ibv_wr_opcode opcodes[] = {IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ};

    while (n--) {
        struct ibv_sge sge[MAX_SGE];
        struct ibv_send_wr *bad, wr = {.wr_id = s->sent, .sg_list = sge, .num_sge = pick(1, MAX_SGE)};
        struct send* e = &s->log[s->sent++ % DEPTH];

        *e = (struct send){(uint64_t)random() << 16, 0, random(), opcodes[pick(0, 2)]};
        for (int i = 0; i < wr.num_sge; i++) {
            sge[i] = (struct ibv_sge){0x7f0000000000 + 4096 * i, pick(65, 500), 0x1c00};
            e->length += sge[i].length;
        }
        wr.opcode = e->opcode;
        wr.send_flags = s->is_quiet && s->sent % 4 ? 0 : IBV_SEND_SIGNALED;
        wr.wr.rdma.remote_addr = e->remote_addr;
        wr.wr.rdma.rkey = e->rkey;
        CHECK(!ibv_post_send(s->qp, &wr, &bad));
    }
}

static void post_recvs(struct scene* s, int n) {
    struct ibv_sge sge = {0x7f0000100000, 4096, 0x1c00};
    struct ibv_recv_wr *bad, wr = {.wr_id = UINT64_MAX, .sg_list = &sge, .num_sge = 1};

    while (n--)
        CHECK(!ibv_post_recv(s->qp, &wr, &bad));
}

static void complete(struct scene* s, enum standin_op op, int n) {
    while (n--)
        CHECK(!hw(s, op, 0));
}

static bool poll_one(struct scene* s, struct ibv_wc* wc) {
    memset(wc, 0, sizeof(*wc));
    return ibv_poll_cq(s->qp->send_cq, 1, wc) == 1;
}

/* History: rounds of four sends and a receive that are posted, completed and polled. Then some that are only posted. */
static void churn(struct scene* s, int rounds) {
    struct ibv_wc wc;

    while (rounds--) {
        post_sends(s, 4);
        post_recvs(s, 1);
        complete(s, STANDIN_SEND, 4);
        complete(s, STANDIN_RECV, 1);
        while (poll_one(s, &wc))
            CHECK(!wc.status);
    }
    post_sends(s, pick(10, 15));
    post_recvs(s, pick(6, 9));
}

static void stage(unsigned device) {
    struct ibv_pd* pd = open_device(device);
    char* region = malloc(REGION_SIZE);
    struct scene* s;

    /* More pages than one table holds, from the middle of a page. */
    CHECK(region && ibv_reg_mr(pd, region + 100, REGION_SIZE - 100, IBV_ACCESS_LOCAL_WRITE));

    churn(new_rc("user-nothing-completed", device, pd), 0);
    churn(new_rc("user-all-polled", device, pd), pick(140, 160));

    s = new_rc("user-unsignalled-unpolled", device, pd);
    s->is_quiet = true;
    churn(s, pick(140, 160));
    complete(s, STANDIN_SEND, 8);
    complete(s, STANDIN_RECV, 3);

    s = new_rc("user-rem-access", device, pd);
    churn(s, pick(1, 5));
    complete(s, STANDIN_SEND, 2);
    CHECK(!hw(s, STANDIN_SEND, REMOTE_ACCESS_ERR));
}

/* Polls the CQ; then whatever a flush brings out was outstanding. */
static void tell(FILE* f, struct scene* s) {
    static const char* const states[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    static const char* const opcodes[] = {"RDMA_WRITE", "RDMA_WRITE_WITH_IMM", "SEND", "SEND_WITH_IMM", "RDMA_READ"};
    int cqn = hw(s, STANDIN_CQ_ID, 0), sends = 0, recvs = 0;
    struct ibv_qp_init_attr init;
    struct ibv_qp_attr attr;
    struct ibv_wc wc;

    CHECK(cqn >= 0 && !ibv_query_qp(s->qp, &attr, IBV_QP_STATE | IBV_QP_DEST_QPN | IBV_QP_TIMEOUT, &init));
    fprintf(f, "cqs {\"dev\":\"hns_%u\",\"cqn\":%d,\"user\":true,\"unpolled\":[", s->device, cqn);
    /* Polling an error makes the library flush the QP, so that is the last of what was there. */
    wc.status = IBV_WC_SUCCESS;
    for (int i = 0; !wc.status && poll_one(s, &wc); i++)
        fprintf(f, "%s{\"wr_id\":null,\"status\":%d,\"qpn\":%u,\"vendor_err\":%u}", i ? "," : "", wc.status, wc.qp_num,
                wc.vendor_err);
    fprintf(f,
            "]}\nqps {\"dev\":\"hns_%u\",\"qpn\":%u,\"scenario\":\"%s\",\"type\":\"RC\",\"state\":\"%s\","
            "\"dest_qpn\":%u,\"timeout\":%u,\"send_cqn\":%d,\"recv_cqn\":%d,\"user\":true,\"sends\":[",
            s->device, s->qp->qp_num, s->name, states[attr.qp_state], attr.dest_qp_num, attr.timeout, cqn, cqn);
    CHECK(!ibv_modify_qp(s->qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
    while (poll_one(s, &wc)) {
        struct send* e = &s->log[wc.wr_id % DEPTH];

        if (wc.wr_id == UINT64_MAX)
            recvs++;
        else
            fprintf(f, "%s{\"wr_id\":null,\"opcode\":\"%s\",\"length\":%u,\"remote_addr\":\"0x%lx\",\"rkey\":%u}",
                    sends++ ? "," : "", opcodes[e->opcode], e->length, e->remote_addr, e->rkey);
    }
    CHECK(sends && recvs);
    fputs("],\"outstanding_sends\":[null", f);
    while (--sends)
        fputs(",null", f);
    fputs("],\"outstanding_recvs\":[null", f);
    while (--recvs)
        fputs(",null", f);
    fputs("]}\n", f);
}

int main(int argc, char** argv) {
    sigset_t wake;
    FILE* f;
    int sig;

    CHECK(argc == 4 && (standin = open("/proc/" STANDIN_NAME, O_RDONLY)) >= 0);
    srandom(atoi(argv[1]));
    stage(0);
    stage(1);
    sigemptyset(&wake);
    sigaddset(&wake, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake, NULL);
    CHECK((f = fopen(argv[2], "w")) && fprintf(f, "%d\n", getpid()) > 0 && !fclose(f));
    sigwait(&wake, &sig);

    CHECK((f = fopen(argv[3], "w")));
    for (int i = 0; i < num_scenes; i++)
        tell(f, &scenes[i]);
    CHECK(fputs("end\n", f) >= 0 && !fclose(f));
    pause(); /* the stand-in cannot destroy anything */
}
