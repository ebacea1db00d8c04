"""One run of the real hfi1 driver and RDMA core, traced: the kernel's text and trace-cmd's file must tell the same."""

import shutil
from pathlib import Path

from harness import adapters, debian
from harness.cache import LAB
from harness.checks import LabTest, slow
from harness.dumps import made_once
from harness.guest import Guest, Machine
from harness.soft_roce import bring_up, soft_roce_system

TRACING = "/sys/kernel/tracing"
SYSTEMS = "rdma_core:* rvt_cq:* rvt_qp:* rvt_tx:* hfi1_ibhdrs:* hfi1_ctxts:* hfi1_tx:* hfi1_rx:* hfi1_rc:*"


def record(folder, work):
    kernel = debian.current_kernel()
    system = soft_roce_system(kernel, work / "root")
    system.add_modules("hfi1")
    system.add_file(adapters.stand_in_module("hfi1", kernel), "hfi1/hfi1_standin.ko")
    system.add_file(LAB / "adapters/hfi1/up", "hfi1/up")
    system.add_verbs_provider("hfi1verbs")
    system.compile("hfi1/hfi1_hold", [LAB / "adapters/hfi1/hold.c"])
    system.compile("hfi1/hfi1_verbs", [LAB / "adapters/hfi1/verbs.c"])
    system.add_host_program(Path(shutil.which("trace-cmd")), "trace-cmd")
    with Guest(Machine(kernel, system.pack(work / "initrd"), work, adapters.RAM_MB)) as guest:
        bring_up(guest)
        guest.run(f"modprobe hfi1 && mount -t tracefs none {TRACING} && echo 8192 >{TRACING}/buffer_size_kb")
        # The script loads the driver afresh, and only then are its tracepoints there.
        guest.run(f"sed -i '/^insmod/i echo \"{SYSTEMS}\" >{TRACING}/set_event' /hfi1/up")
        guest.run(f"/hfi1/up {adapters.SEED}")
        guest.run(f"echo 0 >{TRACING}/tracing_on && cat {TRACING}/trace >trace.txt && trace-cmd extract -o trace.dat")
        guest.fetch(folder)


@slow
class Traces(LabTest):
    @classmethod
    def setUpClass(cls):
        folder = made_once("traces", debian.current_kernel(), record, *adapters.RECIPE)
        cls.printed = [line for line in (folder / "trace.txt").read_text().splitlines() if line and line[0] != "#"]
        cls.text, cls.binary = cls.imported(folder / "trace.txt"), cls.imported(folder / "trace.dat")

    def assert_same(self, columns, view):
        sql = f"SELECT {columns} FROM {view}"
        self.assertTrue(self.text.rows(sql))
        self.assertEqual(self.text.rows(sql), self.binary.rows(sql))

    def test_every_event_is_kept_with_its_system(self):
        self.assertEqual([len(self.printed)], self.text.values("SELECT count(*) FROM trace_events"))
        self.assert_same("pid, cpu, system, name, qpn", "trace_events")

    def test_packet_headers(self):
        self.assert_same("direction, transport, src, dst, opcode, qpn, psn, pkey, length", "packets")
        self.assert_same("remote_addr, dma_length, syndrome, msn, qkey, src_qpn, compare, swap_add", "packets")
        # The kernel's text garbles an atomic's key, and leaves out a datagram's immediate data.
        self.assert_same("rkey, imm", "packets WHERE swap_add IS NULL AND qkey IS NULL")

    def test_descriptors_and_credit_words(self):
        self.assert_same("phy_addr, byte_count, first_desc, last_desc, generation", "hfi1_sdma_desc")
        self.assert_same("counter", "hfi1_credit_return")
