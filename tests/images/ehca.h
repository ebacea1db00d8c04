/* The ehca driver's structs, cut down to what the walk reads. */
#pragma once

#include "kernel.h"

struct ehca_cqe {
    u64 work_request_id;
    u8 optype, w_completion_flags;
    u32 nr_bytes_transferred, immediate_data, local_qp_number, unused, qp_token;
    u8 more[27], cqe_flags;
    u32 status;
};
struct ehca_wqe {
    u64 work_request_id;
    u8 optype, wr_flag;
    u16 pkeyi;
    u8 wqef, nr_of_data_seg;
    u32 destination_qp_number, unused[3];
    u64 remote_virtual_address;
    u32 rkey;
    u64 operands[2];
    struct ehca_vsgentry {
        u64 vaddr;
        u32 lkey, length;
    } sg_list[4];
};

struct ipz_page {
    u8 entries[4096];
};
struct ipz_queue {
    u64 current_q_offset;
    struct ipz_page** queue_pages;
    u32 qe_size, queue_length, toggle_state;
};
struct ehca_eq {
    u32 length;
    struct ipz_queue ipz_queue;
    int is_initialized;
};
struct ehca_shca {
    struct ib_device ib_device;
    u8 num_ports;
    int hw_level;
    struct list_head shca_list;
    struct ehca_sport {
        enum ib_port_state port_state;
        struct ehca_sma_attr {
            u16 lid, lmc, sm_sl, sm_lid;
        } saved_attr;
    } sport[2];
    struct ehca_eq eq, neq;
};
struct ehca_cq {
    struct ib_cq ib_cq;
    struct ipz_queue ipz_queue;
    u32 cq_number, token;
};
struct ehca_qmap_entry {
    u16 app_wr_id;
    u8 reported, cqe_req;
};
struct ehca_queue_map {
    struct ehca_qmap_entry* map;
    unsigned int entries, tail;
};
struct ehca_qp {
    union {
        struct ib_qp ib_qp;
        struct ib_srq ib_srq;
    };
    u32 qp_type;
    enum ehca_ext_qp_type { EQPT_NORMAL, EQPT_LLQP, EQPT_SRQBASE, EQPT_SRQ } ext_type;
    enum ib_qp_state state;
    struct ipz_queue ipz_squeue;
    struct ehca_queue_map sq_map;
    struct ipz_queue ipz_rqueue;
    struct ehca_queue_map rq_map;
    u32 qkey, real_qp_num, token;
    struct ib_qp_init_attr init_attr;
    struct ehca_cq *send_cq, *recv_cq;
};
