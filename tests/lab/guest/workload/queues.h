// Verbs objects on rxe0 and rxe1, each labelled with the scenario that it belongs to.
// Every wr_id is remembered until its completion has been reaped.
#pragma once

#include <infiniband/verbs.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(condition)                                                                                                \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: %s: %m\n", __FILE__, __LINE__, #condition);                                        \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

enum { MAX_OBJECTS = 65536, MAX_REQUESTS = 64, BUFFER_BYTES = 65536, QKEY = 0x11223344 };

struct wr_ids {
    uint64_t id[MAX_REQUESTS];
    int count;
};

struct device {
    const char* name;
    struct ibv_context* context;
    struct ibv_pd* pd;
    struct ibv_mr* buffer;
    struct ibv_mr* read_only;
    union ibv_gid gid;
    int gid_index;
};

struct cq {
    struct device* device;
    struct ibv_cq* verbs;
    const char* scenario;
};

struct srq {
    struct ibv_srq* verbs;
    struct wr_ids recvs;
};

struct qp {
    struct device* device;
    struct ibv_qp* verbs; ///< NULL once destroyed
    const char* scenario;
    struct cq* send_cq;
    struct cq* recv_cq;
    struct srq* srq;
    uint32_t first_psn;
    struct wr_ids sends, recvs;
};

/// One end's settings. The last two make it disagree with its peer.
struct link {
    int timeout, retry, rnr_retry, rnr_timer, read_depth;
    enum ibv_mtu mtu;
    uint32_t psn_error, qpn_error;
};

/// What to send. Zero means an ordinary value; the errors are added to the first request of a chain only.
struct send {
    enum ibv_wr_opcode opcode;
    uint32_t length;
    unsigned flags;
    const struct ibv_mr* target;
    const struct qp* ud_peer;
    uint32_t lkey_error, rkey_error, qkey_error, address_error;
};

extern const struct link PATIENT; ///< retries for ever on RNR, and for half a minute otherwise
extern const struct link HASTY;   ///< gives up at once
extern struct device sender, receiver;
extern struct cq cqs[MAX_OBJECTS];
extern struct qp qps[MAX_OBJECTS];
extern int cq_count, qp_count;

void open_devices(uint64_t seed);
uint32_t random_between(uint32_t low, uint32_t high);

struct cq* new_cq(struct device* device, const char* scenario, int depth);
struct qp* new_qp(enum ibv_qp_type type, int depth, struct cq* send_cq, struct cq* recv_cq, struct srq* srq);
/// The one kind of QP whose sends are not all signalled.
struct qp* new_selectively_signalled_qp(int depth, struct cq* cq);
void create_srq(struct srq* srq);
void destroy_qp(struct qp* qp);
/// Destroys the newest QPs and CQs, until so many are left.
void shrink_to(int qps_left, int cqs_left);

/// Walks a QP from RESET up to `goal`. A UD QP has no peer.
void bring_up(struct qp* qp, const struct qp* peer, enum ibv_qp_state goal, struct link link);
/// Two RC QPs in RESET: [0] on the sender, with separate send and receive CQs, and [1] on the receiver, with one CQ.
struct qp* new_pair(const char* scenario, int depth, int send_cq_depth);
struct qp* connect_pair(struct qp* pair, struct link link);

void post_recvs(struct qp* qp, int count);
/// Posts one chain from a QP on the sender.
void post_sends(struct qp* qp, int count, struct send send);
/// Waits for the oldest of `ids` to succeed.
void reap_one(struct cq* cq, struct wr_ids* ids);
