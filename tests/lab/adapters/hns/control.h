/* SPDX-License-Identifier: GPL-2.0 */
/* How the user-space workload drives the stand-in adapters. */
#ifndef STANDIN_CONTROL_H
#define STANDIN_CONTROL_H
#include <linux/ioctl.h>
#include <linux/types.h>

enum standin_op {
    STANDIN_SEND, /* complete the QP's next send with this status */
    STANDIN_RECV,
    STANDIN_CQ_ID, /* returns the resource-tracking id of its CQ */
};

struct standin_call {
    __u32 op, device, qpn, status;
};

#define STANDIN_IOCTL _IOW('h', 0x55, struct standin_call)
#define STANDIN_NAME "hns_control"
#endif
