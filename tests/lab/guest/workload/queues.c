#include "queues.h"

#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

enum { REMOTE_ACCESS = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC, RECV_BYTES = 8192 };

const struct link PATIENT = {.timeout = 20, .retry = 7, .rnr_retry = 7, .read_depth = 4, .mtu = IBV_MTU_1024};
const struct link HASTY = {
    .timeout = 12, .retry = 2, .rnr_retry = 1, .rnr_timer = 12, .read_depth = 4, .mtu = IBV_MTU_1024};
struct device sender = {.name = "rxe0"}, receiver = {.name = "rxe1"};
struct cq cqs[MAX_OBJECTS];
struct qp qps[MAX_OBJECTS];
int cq_count, qp_count;

static uint64_t random_state;

uint32_t random_between(uint32_t low, uint32_t high) {
    random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return low + (random_state >> 33) % (high - low + 1);
}

/// The top bits are set on purpose: these ids do not survive a trip through a double.
static uint64_t new_id(struct wr_ids* ids) {
    static uint64_t serial;
    MUST(ids->count < MAX_REQUESTS);
    return ids->id[ids->count++] = (uint64_t)random_between(0x8000, 0xffff) << 48 | ++serial;
}

static void open_device(struct device* device) {
    for (struct ibv_device** found = ibv_get_device_list(NULL); found && *found; found++)
        if (!strcmp(ibv_get_device_name(*found), device->name))
            device->context = ibv_open_device(*found);
    MUST(device->context && (device->pd = ibv_alloc_pd(device->context)));
    MUST(device->buffer = ibv_reg_mr(device->pd, aligned_alloc(4096, BUFFER_BYTES), BUFFER_BYTES,
                                     IBV_ACCESS_LOCAL_WRITE | REMOTE_ACCESS));
    MUST(device->read_only =
             ibv_reg_mr(device->pd, malloc(BUFFER_BYTES), random_between(3000, 9000), IBV_ACCESS_REMOTE_READ));
    for (;; device->gid_index++) {
        MUST(!ibv_query_gid(device->context, 1, device->gid_index, &device->gid));
        if (IN6_IS_ADDR_V4MAPPED((struct in6_addr*)device->gid.raw))
            break;
    }
}

void open_devices(uint64_t seed) {
    random_state = seed;
    open_device(&sender);
    open_device(&receiver);
}

struct cq* new_cq(struct device* device, const char* scenario, int depth) {
    MUST(cq_count < MAX_OBJECTS);
    cqs[cq_count] = (struct cq){device, ibv_create_cq(device->context, depth, NULL, NULL, 0), scenario};
    MUST(cqs[cq_count].verbs);
    return &cqs[cq_count++];
}

static struct qp* create_qp(enum ibv_qp_type type, int depth, struct cq* send_cq, struct cq* recv_cq, struct srq* srq,
                            int signal_all) {
    struct ibv_qp_init_attr attr = {.send_cq = send_cq->verbs,
                                    .recv_cq = recv_cq->verbs,
                                    .srq = srq ? srq->verbs : NULL,
                                    .qp_type = type,
                                    .sq_sig_all = signal_all,
                                    .cap = {depth, depth, 1, 1, 0}};
    MUST(qp_count < MAX_OBJECTS);
    qps[qp_count] = (struct qp){.device = send_cq->device,
                                .verbs = ibv_create_qp(send_cq->device->pd, &attr),
                                .scenario = send_cq->scenario,
                                .send_cq = send_cq,
                                .recv_cq = recv_cq,
                                .srq = srq,
                                .first_psn = random_between(0, 0xffffff)};
    MUST(qps[qp_count].verbs);
    return &qps[qp_count++];
}

struct qp* new_qp(enum ibv_qp_type type, int depth, struct cq* send_cq, struct cq* recv_cq, struct srq* srq) {
    return create_qp(type, depth, send_cq, recv_cq, srq, 1);
}

struct qp* new_selectively_signalled_qp(int depth, struct cq* cq) {
    return create_qp(IBV_QPT_RC, depth, cq, cq, NULL, 0);
}

void create_srq(struct srq* srq) {
    MUST(srq->verbs = ibv_create_srq(receiver.pd, &(struct ibv_srq_init_attr){.attr = {.max_wr = 31, .max_sge = 1}}));
}

void destroy_qp(struct qp* qp) {
    MUST(!ibv_destroy_qp(qp->verbs));
    qp->verbs = NULL;
}

void shrink_to(int qps_left, int cqs_left) {
    while (qp_count > qps_left)
        destroy_qp(&qps[--qp_count]);
    while (cq_count > cqs_left)
        MUST(!ibv_destroy_cq(cqs[--cq_count].verbs));
}

static struct ibv_ah_attr path(const struct device* from, const struct device* to) {
    return (struct ibv_ah_attr){
        .is_global = 1, .port_num = 1, .grh = {.dgid = to->gid, .sgid_index = from->gid_index, .hop_limit = 64}};
}

void bring_up(struct qp* qp, const struct qp* peer, enum ibv_qp_state goal, struct link link) {
    struct ibv_qp_attr attr = {.port_num = 1,
                               .qkey = QKEY,
                               .path_mtu = link.mtu,
                               .sq_psn = qp->first_psn,
                               .qp_access_flags = REMOTE_ACCESS,
                               .max_dest_rd_atomic = link.read_depth,
                               .max_rd_atomic = link.read_depth,
                               .min_rnr_timer = link.rnr_timer,
                               .timeout = link.timeout,
                               .retry_cnt = link.retry,
                               .rnr_retry = link.rnr_retry};
    int mask[] = {[IBV_QPS_INIT] = IBV_QP_PKEY_INDEX | IBV_QP_PORT | (peer ? IBV_QP_ACCESS_FLAGS : IBV_QP_QKEY),
                  [IBV_QPS_RTS] = IBV_QP_SQ_PSN};
    if (peer) {
        attr.dest_qp_num = peer->verbs->qp_num + link.qpn_error;
        attr.rq_psn = (peer->first_psn + link.psn_error) & 0xffffff;
        attr.ah_attr = path(qp->device, peer->device);
        mask[IBV_QPS_RTR] = IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
                            IBV_QP_MIN_RNR_TIMER;
        mask[IBV_QPS_RTS] |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    }
    for (attr.qp_state = IBV_QPS_INIT; attr.qp_state <= goal; attr.qp_state++)
        MUST(!ibv_modify_qp(qp->verbs, &attr, IBV_QP_STATE | mask[attr.qp_state]));
}

struct qp* new_pair(const char* scenario, int depth, int send_cq_depth) {
    struct cq* send_cq = new_cq(&sender, scenario, send_cq_depth);
    struct cq* recv_cq = new_cq(&sender, scenario, 15);
    struct cq* peer_cq = new_cq(&receiver, scenario, 63);
    struct qp* pair = new_qp(IBV_QPT_RC, depth, send_cq, recv_cq, NULL);
    new_qp(IBV_QPT_RC, 31, peer_cq, peer_cq, NULL);
    return pair;
}

struct qp* connect_pair(struct qp* pair, struct link link) {
    bring_up(pair, pair + 1, IBV_QPS_RTS, link);
    bring_up(pair + 1, pair, IBV_QPS_RTS, link);
    return pair;
}

void post_recvs(struct qp* qp, int count) {
    const struct ibv_mr* buffer = qp->device->buffer;
    struct ibv_sge sge = {(uintptr_t)buffer->addr + RECV_BYTES, RECV_BYTES, buffer->lkey};
    struct ibv_recv_wr request = {.sg_list = &sge, .num_sge = 1}, *bad;
    while (count--) {
        request.wr_id = new_id(qp->srq ? &qp->srq->recvs : &qp->recvs);
        MUST(!(qp->srq ? ibv_post_srq_recv(qp->srq->verbs, &request, &bad) : ibv_post_recv(qp->verbs, &request, &bad)));
    }
}

static void address_request(struct ibv_send_wr* request, struct send send) {
    const struct ibv_mr* target = send.target ? send.target : receiver.buffer;
    if (send.ud_peer) {
        struct ibv_ah_attr to_peer = path(&sender, &receiver);
        MUST(request->wr.ud.ah = ibv_create_ah(sender.pd, &to_peer));
        request->wr.ud.remote_qpn = send.ud_peer->verbs->qp_num;
        request->wr.ud.remote_qkey = QKEY + send.qkey_error;
    } else if (send.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
        request->sg_list->length = 8;
        request->wr.atomic.remote_addr = (uintptr_t)target->addr;
        request->wr.atomic.rkey = target->rkey;
        request->wr.atomic.compare_add = 1;
    } else {
        request->wr.rdma.remote_addr = (uintptr_t)target->addr + send.address_error;
        request->wr.rdma.rkey = target->rkey ^ send.rkey_error;
    }
}

void post_sends(struct qp* qp, int count, struct send send) {
    struct ibv_send_wr chain[MAX_REQUESTS], *bad;
    struct ibv_sge sges[MAX_REQUESTS];
    for (int i = 0; i < count; i++) {
        const uint32_t length = send.length ? send.length : random_between(1, send.ud_peer ? 900 : 3000);
        sges[i] = (struct ibv_sge){(uintptr_t)sender.buffer->addr, length, sender.buffer->lkey ^ send.lkey_error};
        chain[i] = (struct ibv_send_wr){.wr_id = new_id(&qp->sends),
                                        .next = i + 1 < count ? &chain[i + 1] : NULL,
                                        .sg_list = &sges[i],
                                        .num_sge = 1,
                                        .opcode = send.opcode,
                                        .send_flags = send.flags,
                                        .imm_data = htonl(random_between(1, 1 << 30))};
        address_request(&chain[i], send);
        send.lkey_error = send.rkey_error = send.qkey_error = send.address_error = 0;
    }
    MUST(!count || !ibv_post_send(qp->verbs, chain, &bad));
}

void reap_one(struct cq* cq, struct wr_ids* ids) {
    struct ibv_wc completion;
    for (int waits = 0; ibv_poll_cq(cq->verbs, 1, &completion) != 1; waits++) {
        MUST(waits < 30000);
        usleep(1000);
    }
    MUST(completion.status == IBV_WC_SUCCESS && completion.wr_id == ids->id[0]);
    memmove(ids->id, ids->id + 1, --ids->count * sizeof *ids->id);
}
