// SPDX-License-Identifier: GPL-2.0
/* The adapter's side of control.h. */
#include "control.h"

static long control_ioctl(struct file* file, unsigned int cmd, unsigned long arg) {
    struct standin_stage* s;
    struct standin_call call;
    struct hns_roce_qp* qp;
    void* wqe;

    if (cmd != STANDIN_IOCTL || copy_from_user(&call, (void __user*)arg, sizeof(call)) || call.device >= devices)
        return -EINVAL;
    s = stages[call.device];
    qp = __hns_roce_qp_lookup(s->hr, call.qpn);
    if (!qp || !qp->sdb.virt_addr)
        return -EINVAL;
    if (call.op == STANDIN_CQ_ID)
        return qp->ibqp.send_cq->res.id;
    if (call.op == STANDIN_SEND) {
        struct hns_roce_v2_qp_context* c = qp_context(s->a, call.qpn);

        SET(c, QPC_SQ_PRODUCER_IDX, *(u32*)qp->sdb.virt_addr); /* in place of the lost doorbell */
        ADAPTER(s, wqe = complete_send(s->a, call.qpn, call.status));
    } else {
        ADAPTER(s, wqe = complete_recv(s->a, call.qpn, call.status));
    }
    return wqe ? 0 : -ENOENT;
}
