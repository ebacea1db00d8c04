// SPDX-License-Identifier: GPL-2.0
/*
 * A user-space consumer of the stand-in adapter, through the stock libibverbs and libmlx5.
 *   user SEED READY_FILE ANSWER_FILE
 * Stages its queues, creates READY_FILE, and on SIGUSR1 drains them into ANSWER_FILE.
 * wr_ids are given as null: only the library's heap holds them.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <infiniband/mlx5dv.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/mlx5-abi.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include "control.h"

#define CHECK(ok)                                                                                                      \
    do {                                                                                                               \
        if (!(ok)) {                                                                                                   \
            fprintf(stderr, "mlx5 user: line %d: %s: %m\n", __LINE__, #ok);                                            \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)
#define DEV "mlx5_0"
#define MAX_SGE 8
#define MAX_INLINE 200
#define LOG 128

struct scene {
    const char* name;
    struct ibv_qp* qp;
    unsigned sent;
    bool is_quiet; /* only every fourth send is signalled */
    struct {
        uint64_t remote_addr;
        uint32_t length, rkey;
        enum ibv_wr_opcode opcode;
    } log[LOG];
};

static struct scene scenes[16];
static int num_scenes, standin;
static bool old_library;
static struct ibv_srq* srq; /* QPs made from then on use it */

/* Present libraries ask for dynamic UARs, which bypass the kernel's bfreg allocator.
 * Without that bit in the request, kernel and library both fall back to static bfregs. */
int ioctl(int fd, unsigned long request, ...) {
    struct ib_uverbs_ioctl_hdr* h;
    va_list ap;

    va_start(ap, request);
    h = va_arg(ap, void*);
    va_end(ap);
    if (old_library && request == RDMA_VERBS_IOCTL && h->object_id == UVERBS_OBJECT_DEVICE &&
        h->method_id == UVERBS_METHOD_GET_CONTEXT)
        for (int i = 0; i < h->num_attrs; i++)
            if (h->attrs[i].attr_id == UVERBS_ATTR_UHW_IN)
                ((struct mlx5_ib_alloc_ucontext_req_v2*)h->attrs[i].data)->lib_caps &= ~MLX5_LIB_CAP_DYN_UAR;
    return syscall(SYS_ioctl, fd, request, h);
}

static int hw(enum standin_op op, uint32_t number, uint32_t arg) {
    return ioctl(standin, STANDIN_IOCTL, &(struct standin_call){op, number, arg});
}

static unsigned pick(unsigned low, unsigned high) {
    return low + random() % (high - low + 1);
}

static struct ibv_pd* open_device(bool old) {
    struct ibv_device** d = ibv_get_device_list(NULL);
    struct ibv_context* context;
    struct ibv_pd* pd;

    while (d && *d && strcmp(ibv_get_device_name(*d), DEV))
        d++;
    old_library = old;
    CHECK(d && *d && (context = ibv_open_device(*d)) && (pd = ibv_alloc_pd(context)));
    return pd;
}

static struct scene* new_rc(const char* name, struct ibv_pd* pd, int depth, int cqe_size) {
    struct ibv_cq_ex* cq = mlx5dv_create_cq(
        pd->context, &(struct ibv_cq_init_attr_ex){.cqe = depth - 1},
        &(struct mlx5dv_cq_init_attr){.comp_mask = MLX5DV_CQ_INIT_ATTR_MASK_CQE_SIZE, .cqe_size = cqe_size});
    struct ibv_qp_init_attr init = {
        .qp_type = IBV_QPT_RC,
        .send_cq = ibv_cq_ex_to_cq(cq),
        .recv_cq = ibv_cq_ex_to_cq(cq),
        .srq = srq,
        .cap = {32, 16, MAX_SGE, 2, MAX_INLINE},
    };
    struct ibv_qp_attr attr = {
        .port_num = 1,
        .path_mtu = IBV_MTU_4096,
        .dest_qp_num = pick(0x100, 0xffff),
        .timeout = 14,
        .max_rd_atomic = 4,
        .max_dest_rd_atomic = 4,
        .ah_attr = {.port_num = 1, .dlid = 9},
    };
    static const int masks[] = {
        [IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS,
        [IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                        IBV_QP_MIN_RNR_TIMER,
        [IBV_QPS_RTS] = IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
    };
    struct scene* s = &scenes[num_scenes++];

    s->name = name;
    CHECK(cq && (s->qp = ibv_create_qp(pd, &init)));
    for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= IBV_QPS_RTS; attr.qp_state++)
        CHECK(!ibv_modify_qp(s->qp, &attr, IBV_QP_STATE | masks[attr.qp_state]));
    return s;
}

/* One send, whose wr_id is its sequence number. */
static void post(struct scene* s, enum ibv_wr_opcode opcode, int num_sge, int inline_bytes) {
    static char data[MAX_INLINE] = "inline data";
    struct ibv_sge sge[MAX_SGE] = {{(uintptr_t)data, inline_bytes, 0}};
    struct ibv_send_wr *bad, wr = {
                                 .wr_id = s->sent,
                                 .opcode = opcode,
                                 .sg_list = sge,
                                 .num_sge = inline_bytes ? 1 : num_sge,
                                 .send_flags = IBV_SEND_SIGNALED | (inline_bytes ? IBV_SEND_INLINE : 0),
                             };
    __typeof__(*s->log)* e = memset(&s->log[s->sent++ % LOG], 0, sizeof(*e));

    e->opcode = opcode;
    for (int i = 0; i < wr.num_sge; i++) {
        if (!inline_bytes)
            sge[i] = (struct ibv_sge){0x7f0000000000 + 4096 * i, pick(65, 500), 0x1c00};
        e->length += sge[i].length;
    }
    if (opcode != IBV_WR_SEND) {
        wr.wr.rdma.remote_addr = e->remote_addr = (uint64_t)random() << 16;
        wr.wr.rdma.rkey = e->rkey = random();
    }
    if (s->is_quiet && s->sent % 4)
        wr.send_flags &= ~IBV_SEND_SIGNALED;
    CHECK(!ibv_post_send(s->qp, &wr, &bad));
}

static void post_sends(struct scene* s, int n) {
    static const enum ibv_wr_opcode kinds[] = {IBV_WR_SEND, IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_SEND,
                                               IBV_WR_RDMA_WRITE};

    while (n--) {
        int k = s->sent % 5, num_sge = pick(1, MAX_SGE);

        post(s, kinds[k], num_sge, k >= 3 ? pick(1, MAX_INLINE) : 0);
    }
}

static void post_recvs(struct scene* s, int n) {
    struct ibv_recv_wr *bad, wr = {.sg_list = &(struct ibv_sge){0x7f0000100000, 4096, 0x1c00}, .num_sge = 1};

    while (n--)
        CHECK(!(s->qp->srq ? ibv_post_srq_recv(s->qp->srq, &wr, &bad) : ibv_post_recv(s->qp, &wr, &bad)));
}

static bool poll_one(struct scene* s, struct ibv_wc* wc) {
    memset(wc, 0, sizeof(*wc));
    return ibv_poll_cq(s->qp->send_cq, 1, wc) == 1;
}

static void retire(struct scene* s, enum standin_op op) {
    struct ibv_wc wc;

    CHECK(!hw(op, s->qp->qp_num, op == STANDIN_RECV ? 100 : 0) && poll_one(s, &wc) && !wc.status);
}

/* History: requests that are posted, completed and polled. */
static void churn(struct scene* s, int sends, int recvs) {
    for (; sends--; retire(s, STANDIN_SEND))
        post_sends(s, 1);
    for (; recvs--; retire(s, STANDIN_RECV))
        post_recvs(s, 1);
}

/* Leaves n unpolled sends and n unpolled receives, and more of each outstanding. */
static void leave(struct scene* s, int n) {
    post_sends(s, n + pick(5, 8));
    post_recvs(s, n + pick(2, 6));
    while (n--)
        CHECK(!hw(STANDIN_SEND, s->qp->qp_num, 0) && !hw(STANDIN_RECV, s->qp->qp_num, pick(65, 4096)));
}

static void stage(void) {
    struct ibv_pd *pd = open_device(false), *old = open_device(true);
    struct mlx5dv_qp dv = {};
    struct scene* s;
    char* comb;

    s = new_rc("user-first-lap", pd, 64, 64);
    churn(s, pick(1, 9), 2);
    leave(s, pick(2, 6));

    s = new_rc("user-cqe-128-odd-lap", pd, 128, 128);
    churn(s, 128, 32 * pick(1, 3) - 3);
    leave(s, pick(3, 7));

    /* A 256-page CQ built from every other page of a block: its scatter list needs a chain link. */
    comb = mmap(NULL, 512 * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    CHECK(comb != MAP_FAILED);
    for (int i = 0; i < 512; i += 2)
        madvise(comb + i * 4096, 4096, MADV_DONTNEED);
    s = new_rc("user-cq-scattered", pd, 8192, 128);
    munmap(comb, 512 * 4096);
    churn(s, 32 * pick(220, 250) - 5, 2);
    leave(s, pick(3, 7));

    s = new_rc("user-wqe-wraps-static-bfreg", old, 64, 64);
    CHECK(!mlx5dv_init_obj(&(struct mlx5dv_obj){.qp = {s->qp, &dv}}, MLX5DV_OBJ_QP));
    for (int n = dv.sq.wqe_cnt - pick(2, 3); n--; retire(s, STANDIN_SEND))
        post(s, IBV_WR_SEND, 1, 0);
    post(s, IBV_WR_SEND, 1, 0);
    post(s, IBV_WR_RDMA_WRITE, MAX_SGE, 0);
    post_sends(s, 5);
    post_recvs(s, pick(1, 6));
    CHECK(!hw(STANDIN_SEND, s->qp->qp_num, 0));

    s = new_rc("user-rem-access-static-bfreg", old, 64, 64);
    churn(s, pick(1, 20), 3);
    post_recvs(s, pick(2, 5));
    post(s, IBV_WR_SEND, 1, 0);
    post(s, IBV_WR_RDMA_READ, 2, 0);
    post_sends(s, pick(2, 5));
    CHECK(!hw(STANDIN_SEND, s->qp->qp_num, 0) && !hw(STANDIN_SEND, s->qp->qp_num, MLX5_CQE_SYNDROME_REMOTE_ACCESS_ERR));
    while (!hw(STANDIN_FLUSH_SEND, s->qp->qp_num, 0) || !hw(STANDIN_FLUSH_RECV, s->qp->qp_num, 0))
        ;

    /* Every completion has been polled, so only consumed CQEs say how far the adapter got. */
    s = new_rc("user-all-polled-static-bfreg", old, 64, 64);
    churn(s, pick(70, 90), pick(3, 20));
    leave(s, 0);

    s = new_rc("user-unsignalled", pd, 16, 64);
    s->is_quiet = true;
    for (int n = pick(20, 40); n--; retire(s, STANDIN_SEND)) {
        post_sends(s, 4);
        for (int i = 0; i < 3; i++)
            CHECK(!hw(STANDIN_SEND, s->qp->qp_num, 0));
    }
    post_sends(s, pick(5, 11));

    CHECK((srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {.max_wr = 15, .max_sge = 1}})));
    s = new_rc("user-srq", pd, 128, 64);
    post_recvs(s, pick(2, 5));
    churn(s, 0, pick(40, 60));
    leave(s, pick(2, 4));
}

/* Polls the CQ; then whatever a flush brings out was outstanding. */
static void tell(FILE* f, struct scene* s) {
    static const char* const states[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    static const char* const opcodes[] = {"RDMA_WRITE", "RDMA_WRITE_WITH_IMM", "SEND", "SEND_WITH_IMM", "RDMA_READ"};
    uint32_t qpn = s->qp->qp_num;
    struct mlx5dv_cq dv = {};
    struct ibv_wc wc;
    int i, n, id, state;

    CHECK(!mlx5dv_init_obj(&(struct mlx5dv_obj){.cq = {s->qp->send_cq, &dv}}, MLX5DV_OBJ_CQ));
    CHECK((id = hw(STANDIN_CQ_ID, dv.cqn, 0)) >= 0 && (state = hw(STANDIN_QP_STATE, qpn, 0)) >= 0);
    fprintf(f, "cqs {\"dev\":\"" DEV "\",\"cqn\":%d,\"hw_cqn\":%u,\"user\":true,\"unpolled\":[", id, dv.cqn);
    for (i = 0; poll_one(s, &wc); i++)
        fprintf(f, "%s{\"wr_id\":null,\"status\":%d,\"qpn\":%u,\"byte_len\":%u,\"vendor_err\":%u}", i ? "," : "",
                wc.status, wc.qp_num, wc.byte_len, wc.vendor_err);
    fprintf(f,
            "]}\nqps {\"dev\":\"" DEV
            "\",\"qpn\":%u,\"scenario\":\"%s\",\"type\":\"RC\",\"state\":\"%s\",\"dest_qpn\":0,"
            "\"send_cqn\":%d,\"recv_cqn\":%d,\"user\":true,\"sends\":[",
            qpn, s->name, states[state], id, id);
    for (n = 0; !hw(STANDIN_FLUSH_SEND, qpn, 0); n++) {
        CHECK(poll_one(s, &wc));
        __typeof__(*s->log)* e = &s->log[wc.wr_id % LOG];
        fprintf(f, "%s{\"wr_id\":null,\"opcode\":\"%s\",\"length\":%u,\"remote_addr\":\"0x%lx\",\"rkey\":%u}",
                n ? "," : "", opcodes[e->opcode], e->length, e->remote_addr, e->rkey);
    }
    CHECK(errno == ENOENT && (!n || wc.wr_id == s->sent - 1));
    fputs("],\"outstanding_sends\":[", f);
    for (i = 0; i < n; i++)
        fputs(i ? ",null" : "null", f);
    fputs("],\"outstanding_recvs\":[", f);
    for (i = 0; !hw(STANDIN_FLUSH_RECV, qpn, 0); i++) {
        CHECK(poll_one(s, &wc));
        fputs(i ? ",null" : "null", f);
    }
    fputs("]}\n", f);
    if (!s->qp->srq)
        return;
    fprintf(f, "srqs {\"dev\":\"" DEV "\",\"qpn\":%u,\"outstanding_recvs\":[", qpn);
    for (i = 0; !hw(STANDIN_RECV, qpn, 100); i++)
        fputs(i ? ",null" : "null", f);
    fputs("]}\n", f);
}

int main(int argc, char** argv) {
    sigset_t wake;
    FILE* f;
    int sig;

    CHECK(argc == 4 && (standin = open("/dev/" STANDIN_NAME, O_RDONLY)) >= 0);
    srandom(atoi(argv[1]));
    stage();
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
