// SPDX-License-Identifier: GPL-2.0
/*
 * verbs SEED DIR: leave a pair of user-space RC QPs on hfi1_0 with unpolled completions and
 * unanswered sends, and wait in the background. When the pipes DIR/cqs and DIR/qps are read,
 * drain the queues and answer with JSON list elements.
 */
#include <err.h>
#include <fcntl.h>
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MUST(ok)                                                                                                       \
    do {                                                                                                               \
        if (!(ok))                                                                                                     \
            err(1, "line %d: %s", __LINE__, #ok);                                                                      \
    } while (0)
#define DEPTH 16
#define ACCESS (IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE)

static struct side {
    struct ibv_cq* cq;
    struct ibv_qp* qp;
    unsigned int cqn, sends_posted, sends_done, recvs_posted, recvs_done;
    struct {
        struct ibv_send_wr wr;
        struct ibv_sge sge;
    } sends[DEPTH];
    uint64_t recvs[DEPTH];
} sides[2], *const a = sides, *const b = sides + 1;
static struct ibv_mr* mr;
static char buffer[8192];

static uint64_t random64(void) {
    return (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();
}

static void adapter(const char* command) {
    int fd = open("/proc/hfi1_standin", O_WRONLY);

    MUST(write(fd, command, strlen(command)) > 0 && !close(fd));
}

/* Verbs do not show tracking ids. The CQs differ in size, and no kernel CQ is that small yet. */
static unsigned int tracking_id(struct ibv_cq* cq) {
    FILE* list = popen("rdma res show cq dev hfi1_0", "r");
    int id, size, found = -1;
    char line[256];

    while (list && fgets(line, sizeof(line), list))
        if (sscanf(line, "dev %*s cqn %d cqe %d", &id, &size) == 2 && size == cq->cqe)
            found = id;
    MUST(found >= 0 && !pclose(list));
    return found;
}

static void start(struct side* s, struct side* peer) {
    struct ibv_qp_attr attr = {
        .qp_state = IBV_QPS_INIT,
        .port_num = 1,
        .qp_access_flags = ACCESS,
        .path_mtu = IBV_MTU_1024,
        .dest_qp_num = peer->qp->qp_num,
        .ah_attr = {.dlid = 2, .port_num = 1},
        .timeout = 31,
        .retry_cnt = 7,
        .rnr_retry = 7,
    };

    MUST(!ibv_modify_qp(s->qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS));
    attr.qp_state = IBV_QPS_RTR;
    MUST(!ibv_modify_qp(s->qp, &attr,
                        IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                            IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    attr.qp_state = IBV_QPS_RTS;
    MUST(!ibv_modify_qp(s->qp, &attr,
                        IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
                            IBV_QP_MAX_QP_RD_ATOMIC));
}

static void fill_recvs(struct side* s) {
    while (s->recvs_posted - s->recvs_done < DEPTH - 1) {
        struct ibv_sge sge = {(uintptr_t)buffer + 4096, 4096, mr->lkey};
        struct ibv_recv_wr wr = {.wr_id = random64(), .sg_list = &sge, .num_sge = 1}, *bad;

        s->recvs[s->recvs_posted++ % DEPTH] = wr.wr_id;
        MUST(!ibv_post_recv(s->qp, &wr, &bad));
    }
}

static void post(int count) {
    while (count--) {
        typeof(*a->sends)* s = &a->sends[a->sends_posted++ % DEPTH];
        struct ibv_send_wr* bad;

        s->sge = (struct ibv_sge){(uintptr_t)buffer, 1 + lrand48() % 2000, mr->lkey};
        s->wr = (struct ibv_send_wr){
            .wr_id = random64(),
            .sg_list = &s->sge,
            .num_sge = 1,
            .send_flags = IBV_SEND_SIGNALED,
            .opcode = a->sends_posted % 3 ? IBV_WR_SEND : IBV_WR_RDMA_WRITE,
        };
        if (s->wr.opcode == IBV_WR_RDMA_WRITE) {
            s->wr.wr.rdma.remote_addr = (uintptr_t)buffer + 4096 + lrand48() % 2000;
            s->wr.wr.rdma.rkey = mr->rkey;
        }
        MUST(!ibv_post_send(a->qp, &s->wr, &bad));
    }
}

/* Poll one completion, which must be for the oldest request of a queue. */
static int poll_one(struct side* s, struct ibv_wc* wc) {
    if (ibv_poll_cq(s->cq, 1, wc) != 1)
        return 0;
    if (wc->opcode & IBV_WC_RECV)
        MUST(wc->wr_id == s->recvs[s->recvs_done++ % DEPTH]);
    else
        MUST(wc->wr_id == s->sends[s->sends_done++ % DEPTH].wr.wr_id);
    return 1;
}

static void stage(void) {
    struct ibv_device** dev = ibv_get_device_list(NULL);
    struct ibv_context* context;
    struct ibv_pd* pd;
    struct ibv_wc wc;

    while (dev && *dev && strcmp(ibv_get_device_name(*dev), "hfi1_0"))
        dev++;
    MUST(dev && *dev && (context = ibv_open_device(*dev)) && (pd = ibv_alloc_pd(context)));
    for (struct side* s = a; s <= b; s++) {
        struct ibv_qp_init_attr init = {.qp_type = IBV_QPT_RC, .cap = {DEPTH, DEPTH, 1, 1 + lrand48() % 3, 0}};

        MUST(init.send_cq = init.recv_cq = s->cq =
                 ibv_create_cq(context, (s == a ? 36 : 46) + lrand48() % 10, NULL, NULL, 0));
        MUST(s->qp = ibv_create_qp(pd, &init));
        s->cqn = tracking_id(s->cq);
    }
    MUST(mr = ibv_reg_mr(pd, buffer, sizeof(buffer), ACCESS));
    start(a, b);
    start(b, a);
    fill_recvs(a);
    fill_recvs(b);

    /* Stop short of the end of the sender's CQ, so that the unpolled entries cross it. */
    for (int n = a->cq->cqe - 2; n--;) {
        post(1);
        adapter("run");
        while (poll_one(a, &wc) || poll_one(b, &wc))
            MUST(wc.status == IBV_WC_SUCCESS);
        fill_recvs(b);
    }
    post(5 + lrand48() % 3);
    adapter("run");
    post(3 + lrand48() % 4);
    adapter("lose");
}

static void tell_cq(FILE* out, struct side* s) {
    struct ibv_wc wc;

    fprintf(out, "{\"dev\":\"hfi1_0\",\"cqn\":%u,\"user\":true,\"unpolled\":[", s->cqn);
    for (const char* comma = ""; poll_one(s, &wc); comma = ",")
        fprintf(out,
                "%s{\"wr_id\":\"0x%" PRIx64 "\",\"status\":%d,\"opcode\":%d,\"qpn\":%u,\"byte_len\":%u,"
                "\"vendor_err\":%u}",
                comma, wc.wr_id, wc.status, wc.opcode, wc.qp_num, wc.byte_len, wc.vendor_err);
    fprintf(out, "]},\n");
}

/* Outstanding requests are those that come out when the QP is flushed. */
static void tell_qp(FILE* out, struct side* s) {
    unsigned int send = s->sends_done, recv = s->recvs_done, i;
    struct ibv_qp_init_attr init;
    struct ibv_qp_attr attr;
    struct ibv_wc wc;

    MUST(!ibv_query_qp(s->qp, &attr, IBV_QP_STATE | IBV_QP_DEST_QPN, &init) && attr.qp_state == IBV_QPS_RTS);
    fprintf(out,
            "{\"dev\":\"hfi1_0\",\"qpn\":%u,\"scenario\":\"user_verbs\",\"type\":\"RC\",\"state\":\"RTS\","
            "\"dest_qpn\":%u,\"send_cqn\":%u,\"recv_cqn\":%u,\"user\":true",
            s->qp->qp_num, attr.dest_qp_num, s->cqn, s->cqn);
    attr.qp_state = IBV_QPS_ERR;
    MUST(!ibv_modify_qp(s->qp, &attr, IBV_QP_STATE));
    alarm(10);
    while (s->sends_done != s->sends_posted || s->recvs_done != s->recvs_posted)
        if (!poll_one(s, &wc))
            usleep(1000);

    fprintf(out, ",\"outstanding_recvs\":[");
    for (i = recv; i != s->recvs_done; i++)
        fprintf(out, "%s\"0x%" PRIx64 "\"", i == recv ? "" : ",", s->recvs[i % DEPTH]);
    fprintf(out, "],\"outstanding_sends\":[");
    for (i = send; i != s->sends_done; i++)
        fprintf(out, "%s\"0x%" PRIx64 "\"", i == send ? "" : ",", s->sends[i % DEPTH].wr.wr_id);
    fprintf(out, "],\"sends\":[");
    for (i = send; i != s->sends_done; i++) {
        struct ibv_send_wr* wr = &s->sends[i % DEPTH].wr;

        fprintf(out,
                "%s{\"wr_id\":\"0x%" PRIx64 "\",\"opcode\":\"%s\",\"length\":%u,\"remote_addr\":\"0x%" PRIx64
                "\",\"rkey\":%u}",
                i == send ? "" : ",", wr->wr_id, wr->opcode == IBV_WR_SEND ? "SEND" : "RDMA_WRITE", wr->sg_list->length,
                wr->wr.rdma.remote_addr, wr->wr.rdma.rkey);
    }
    fprintf(out, "]},\n");
}

int main(int argc, char** argv) {
    FILE *cqs, *qps;
    int ready[2];
    char c = 0;
    pid_t child;

    if (argc != 3)
        errx(2, "usage: %s SEED DIR", argv[0]);
    MUST(!chdir(argv[2]) && !pipe(ready) && (child = fork()) >= 0);
    if (child) {
        close(ready[1]);
        return read(ready[0], &c, 1) != 1;
    }
    srand48(atol(argv[1]));
    stage();
    MUST(write(ready[1], &c, 1) == 1);

    MUST(cqs = fopen("cqs", "w"));
    tell_cq(cqs, a);
    tell_cq(cqs, b);
    MUST(!fclose(cqs) && (qps = fopen("qps", "w")));
    tell_qp(qps, a);
    tell_qp(qps, b);
    MUST(!fclose(qps));
    alarm(0);
    for (;;) /* closing a QP would wait for the adapter, which no longer runs */
        pause();
}
