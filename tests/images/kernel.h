/* As much of a Linux 4.1 kernel as the walks read. Members have the kernel's names; the rest is left out. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef u64 __be64;
typedef struct {
    int counter;
} atomic_t;

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define BIG_64(number) (number)
#else
#define BIG_64(number) __builtin_bswap64(number)
#endif

/* For what a driver allocates, rather than declares: it goes to the linear map. */
#define ALLOCATED __attribute__((section(".heap")))
/* A value in the first image, and in the one taken after a link has failed. */
#define THEN(before, after) (FAILED ? (after) : (before))

struct list_head {
    struct list_head *next, *prev;
};
struct hlist_node {
    struct hlist_node *next, **pprev;
};
struct hlist_head {
    struct hlist_node* first;
};

struct page {
    unsigned long flags, rest[7];
};
struct scatterlist {
    unsigned long page_link;
    unsigned int offset, length;
    u64 dma_address;
};

struct idr_layer {
    int prefix, layer;
    struct idr_layer* ary[256];
};
struct idr {
    struct idr_layer *hint, *top;
    int layers;
};

struct pid {
    atomic_t count;
    struct hlist_head tasks[3];
    struct upid {
        int nr;
    } numbers[1];
};
struct task_struct {
    long state;
    struct pid_link {
        struct hlist_node node;
        struct pid* pid;
    } pids[3];
    char comm[16];
};

struct module_sect_attrs;
struct module {
    int state;
    struct list_head list;
    char name[56];
    struct module_sect_attrs* sect_attrs;
};

struct device {
    struct kobject {
        const char* name;
    } kobj;
    void* driver_data;
};
struct device_private {
    struct klist_node {
        void* n_klist;
        struct list_head n_node;
    } knode_driver;
    struct device* device;
};
struct driver_private {
    struct kobject kobj;
    struct klist {
        int k_lock;
        struct list_head k_list;
    } klist_devices;
};
struct pci_driver {
    const char* name;
    struct device_driver {
        const char* name;
        struct driver_private* p;
    } driver;
};
struct msix_entry {
    u32 vector;
    u16 entry;
};

enum ib_qp_state { IB_QPS_RESET, IB_QPS_INIT, IB_QPS_RTR, IB_QPS_RTS, IB_QPS_SQD, IB_QPS_SQE, IB_QPS_ERR };
enum ib_qp_type { IB_QPT_SMI, IB_QPT_GSI, IB_QPT_RC, IB_QPT_UC, IB_QPT_UD };
enum ib_port_state { IB_PORT_NOP, IB_PORT_DOWN, IB_PORT_INIT, IB_PORT_ARMED, IB_PORT_ACTIVE };
enum ib_sig_type { IB_SIGNAL_ALL_WR, IB_SIGNAL_REQ_WR };

struct ib_device {
    struct device* dma_device;
    char name[64];
    __be64 node_guid;
    u8 node_type;
};
struct ib_ucontext {
    struct ib_device* device;
    struct pid* tgid;
};
struct ib_uobject {
    u64 user_handle;
    struct ib_ucontext* context;
};
struct ib_cq {
    struct ib_device* device;
    struct ib_uobject* uobject;
    int cqe;
};
struct ib_srq {
    struct ib_device* device;
    void* pd;
    struct ib_uobject* uobject;
};
struct ib_qp {
    struct ib_device* device;
    void *pd, *send_cq, *recv_cq;
    struct ib_srq* srq;
    struct ib_uobject* uobject;
    u32 qp_num;
    enum ib_qp_type qp_type;
};
struct ib_qp_init_attr {
    struct ib_qp_cap {
        u32 max_send_wr, max_recv_wr;
    } cap;
    enum ib_sig_type sq_sig_type;
    u8 port_num;
};

/* What process 4242, "solver", owns. */
extern struct ib_uobject solver_object;
