#!/usr/bin/python3
"""List every rxe QP and each CQ's unpolled entries with drgn, as JSON.

    drgn_walk.py DUMP DEBUG_DIR      DEBUG_DIR is usr/lib/debug of the -dbg package
"""
import glob
import json
import sys
from collections.abc import Callable, Iterator

import drgn
from drgn import FaultError, Object, cast, container_of
from drgn.helpers.linux.xarray import xa_for_each

prog = drgn.Program()
prog.set_core_dump(sys.argv[1])
root = sys.argv[2]
ib = root + "/lib/modules/*/kernel/drivers/infiniband"
prog.load_debug_info([glob.glob(p)[0] for p in
                      (root + "/boot/vmlinux-*", ib + "/core/ib_core.ko", ib + "/sw/rxe/rdma_rxe.ko")])


def resources(dev: Object, kind: str, type_name: str, member: str) -> Iterator[Object]:
    for _, e in xa_for_each(dev.res[prog[kind]].xa.address_of_()):
        yield container_of(cast("struct rdma_restrack_entry *", e), type_name, member)


def ring(q: Object, type_name: str, decode: Callable[[Object], object]) -> list[object] | None:
    """The entries from consumer to producer; None if the ring's pages are not in the dump."""
    if not q:
        return []
    try:
        mask, out = int(q.index_mask), []
        i, end = int(q.buf.consumer_index) & mask, int(q.buf.producer_index) & mask
        while i != end:
            out.append(decode(Object(prog, type_name, address=q.buf.data.address_ + (i << int(q.log2_elem_size)))))
            i = (i + 1) & mask
        return out
    except FaultError:
        return None


def cqe(w: Object) -> dict[str, object]:
    return dict(wr_id=hex(w.wr_id), status=int(w.status), opcode=int(w.opcode),
                qpn=int(w.qp_num), byte_len=int(w.byte_len))


qps, cqs = [], []
for _, e in xa_for_each(prog.variable("devices", "core/device.c").address_of_()):
    dev = cast("struct ib_device *", e)
    name = dev.name.string_().decode()
    for qp in resources(dev, "RDMA_RESTRACK_QP", "struct rxe_qp", "ibqp.res"):
        qps.append(dict(
            dev=name, qpn=int(qp.ibqp.qp_num), dest_qpn=int(qp.attr.dest_qp_num),
            state=qp.attr.qp_state.format_(type_name=False)[len("IB_QPS_"):],
            send_cqn=int(qp.ibqp.send_cq.res.id), recv_cqn=int(qp.ibqp.recv_cq.res.id),
            outstanding_sends=ring(qp.sq.queue, "struct rxe_send_wqe", lambda w: hex(w.wr.wr_id)),
            outstanding_recvs=ring(qp.rq.queue, "struct rxe_recv_wqe", lambda w: hex(w.wr_id))))
    for cq in resources(dev, "RDMA_RESTRACK_CQ", "struct rxe_cq", "ibcq.res"):
        # Kernel CQs hold struct ib_wc, whose layout differs; only the count is shown for them.
        entries = ring(cq.queue, "struct ib_uverbs_wc", cqe if cq.is_user else lambda w: {})
        cqs.append(dict(dev=name, cqn=int(cq.ibcq.res.id), unpolled=entries))
json.dump(dict(qps=qps, cqs=cqs), sys.stdout)
