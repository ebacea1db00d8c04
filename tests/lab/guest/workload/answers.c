#include "scenes.h"

#include <inttypes.h>
#include <unistd.h>

static void put_ids(FILE* out, const char* key, const struct wr_ids* ids) {
    fprintf(out, "\"%s\":[", key);
    for (int i = 0; i < ids->count; i++)
        fprintf(out, "%s\"0x%" PRIx64 "\"", i ? "," : "", ids->id[i]);
    fputs("]", out);
}

static void put_qp(FILE* out, const struct qp* qp) {
    static const char* const states[] = {"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR"};
    struct ibv_qp_attr attr;
    MUST(!ibv_query_qp(qp->verbs, &attr, IBV_QP_STATE | IBV_QP_DEST_QPN, &(struct ibv_qp_init_attr){0}));
    fprintf(out,
            "{\"dev\":\"%s\",\"qpn\":%u,\"scenario\":\"%s\",\"type\":\"%s\",\"state\":\"%s\",\"dest_qpn\":%u,"
            "\"first_psn\":%u,\"send_cq\":%td,\"recv_cq\":%td,",
            qp->device->name, qp->verbs->qp_num, qp->scenario, qp->verbs->qp_type == IBV_QPT_UD ? "UD" : "RC",
            states[attr.qp_state], attr.dest_qp_num, qp->first_psn, qp->send_cq - cqs, qp->recv_cq - cqs);
    put_ids(out, "unreaped_sends", &qp->sends);
    fputs(",", out);
    put_ids(out, "unreaped_recvs", &qp->recvs);
    fputs("}", out);
}

void describe(FILE* out) {
    fprintf(out, "{\"pid\":%d,\"qps\":[", getpid());
    for (int i = 0; i < qp_count; i++) {
        if (!qps[i].verbs)
            continue;
        fputs(i ? ",\n" : "\n", out);
        put_qp(out, &qps[i]);
    }
    fputs("],\"cqs\":[", out);
    for (int i = 0; i < cq_count; i++)
        fprintf(out, "%s\n{\"dev\":\"%s\",\"cqe\":%d,\"scenario\":\"%s\"}", i ? "," : "", cqs[i].device->name,
                cqs[i].verbs->cqe, cqs[i].scenario);
    fputs("],\"mrs\":[", out);
    const struct ibv_mr* const regions[] = {sender.buffer, sender.read_only, receiver.buffer, receiver.read_only};
    for (int i = 0; i < 4; i++)
        fprintf(out, "%s\n{\"dev\":\"%s\",\"addr\":\"%p\",\"length\":%zu,\"lkey\":%u,\"rkey\":%u}", i ? "," : "",
                ibv_get_device_name(regions[i]->context->device), regions[i]->addr, regions[i]->length,
                regions[i]->lkey, regions[i]->rkey);
    fprintf(out, "],\"srq\":{\"dev\":\"%s\",", receiver.name);
    put_ids(out, "unreaped_recvs", &shared_receives.recvs);
    fputs("}}\n", out);
}

/// Writes an array with one array for each CQ. Returns how many completions came from the SRQ.
static int empty_cqs(FILE* out) {
    int from_srq = 0;
    for (int i = 0; i < cq_count; i++) {
        struct ibv_wc completion;
        fputs(i ? ",\n[" : "[[", out);
        for (int n = 0; ibv_poll_cq(cqs[i].verbs, 1, &completion) == 1; n++) {
            fprintf(out, "%s{\"wr_id\":\"0x%" PRIx64 "\",\"status\":%d,\"opcode\":%d,\"qpn\":%u,\"byte_len\":%u}",
                    n ? "," : "", completion.wr_id, completion.status, completion.opcode, completion.qp_num,
                    completion.byte_len);
            from_srq += srq_sender && &cqs[i] == srq_sender[1].recv_cq;
        }
        fputs("]", out);
    }
    fputs("]", out);
    return from_srq;
}

void poll_everything(FILE* out) {
    fputs("{\"unpolled\":", out);
    const int left_in_srq = shared_receives.recvs.count - empty_cqs(out);
    post_sends(srq_sender, left_in_srq, (struct send){.opcode = IBV_WR_SEND});
    sleep(1);
    for (struct qp* qp = qps; qp < qps + qp_count; qp++)
        if (qp->verbs && qp->verbs->state != IBV_QPS_RESET)
            MUST(!ibv_modify_qp(qp->verbs, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
    sleep(1);
    fputs(",\"drained\":", out);
    empty_cqs(out);
    fputs("}\n", out);
}
