"""`rdmascope capture` inside the guest with the stand-in adapters, against the drivers' own output and polling."""

import json

from harness import adapters, debian
from harness.checks import LabTest, read_json, slow
from harness.live import boot_with_program, capture

TRACING = "/sys/kernel/tracing"
COMMAND_PATHS = ("mlx5_standin:firmware", "hns_roce_hw_v2:hns_roce_cmd_mbox")


def count_firmware_commands(guest):
    guest.run(f"mount -t tracefs none {TRACING}")
    for function in COMMAND_PATHS:
        guest.run(f"echo p {function} >>{TRACING}/kprobe_events")
    guest.run(f"echo 'comm == rdmascope' >{TRACING}/events/kprobes/filter; echo 1 >{TRACING}/events/kprobes/enable")


def commands_sent(guest):
    trace = guest.run(f"cat {TRACING}/trace")
    return [trace.count(f"({function.split(':')[1]}+") for function in COMMAND_PATHS]


@slow
class LiveAdapters(LabTest):
    @classmethod
    def setUpClass(cls):
        work = cls.scratch()
        cls.fetched = work / "fetched"
        with boot_with_program(adapters.adapters_system(debian.current_kernel(), work / "root"), work) as guest:
            adapters.stage_adapters(guest)
            cls.raw_contexts = {
                (device, kind): json.loads(guest.run(f"rdma -j -r res show {kind} {where}"))
                for device in ("hns_0", "hns_1")
                for kind, where in (("qp", f"link {device}/1"), ("cq", f"dev {device}"), ("mr", f"dev {device}"))
            }
            cls.without_debugfs = capture(guest, "without-debugfs", "--no-rings")
            guest.run("mount -t debugfs none /sys/kernel/debug")
            count_firmware_commands(guest)
            cls.no_firmware = capture(guest, "no-firmware", "--no-firmware")
            cls.sent_without_firmware = commands_sent(guest)
            cls.store = capture(guest, "whole")
            cls.sent_by_whole_capture = commands_sent(guest)
            guest.dump(work / "vmcore")
            adapters.poll_adapters(guest, cls.fetched)
        cls.dumped = cls.imported(work / "vmcore")
        cls.truths = {family: read_json(cls.fetched / f"{family}.json") for family in adapters.FAMILIES}

    def test_rings_equal_polling(self):
        for family, truth in self.truths.items():
            with self.subTest(family):
                self.assert_outstanding_requests(self.store, truth)
                self.assert_pending_completions(self.store, truth)

    def test_capture_equals_the_dump_of_the_same_moment(self):
        for view in ("rings", "work_requests", "completions", "events", "packets"):
            with self.subTest(view):
                ids = ("id", "record", "more_records", "origin")
                self.assertEqual(self.dumped.table(view, without=ids), self.store.table(view, without=ids))
        for view in ("qps", "cqs", "eqs", "srqs"):
            self.assertEqual(len(self.dumped.select(view)), len(self.store.select(view)), view)

    def test_no_firmware_sends_no_command_and_still_has_the_queues(self):
        self.assertEqual([0, 0], self.sent_without_firmware)
        self.assertNotIn(0, self.sent_by_whole_capture)
        for family, truth in self.truths.items():
            with self.subTest(family):
                self.assert_queues(self.no_firmware, truth)

    def test_hns_raw_contexts_equal_those_that_rdma_prints(self):
        for (device, kind), printed in self.raw_contexts.items():
            with self.subTest(device=device, kind=kind):
                self.assertTrue(printed)
                stored = [record["_raw"] for record in self.without_debugfs.records(f"{kind}s", device)]
                self.assertCountEqual([bytes(entry["data"]) for entry in printed], stored)

    def test_driver_attributes_equal_those_that_rdma_prints(self):
        for cq in read_json(self.fetched / "hns-cq.json"):
            sql = "SELECT details ->> 'cons_index' FROM cqs WHERE device = 'hns_0' AND cqn = ?"
            self.assertEqual([cq["drv_cons_index"]], self.without_debugfs.values(sql, cq["cqn"]))

    def test_debugfs_files_are_kept_or_asked_for(self):
        kept = {row["name"]: row["text"] for row in self.store.select("driver_files", device="hfi1_0")}
        self.assertEqual({"ctx_stats", "pios", "qp_stats", "rcds", "sdes"}, kept.keys())
        self.assertEqual((self.fetched / "hfi1-rcds.txt").read_text(), kept["rcds"])
        asked = self.without_debugfs.values("SELECT device FROM problems WHERE message LIKE '%mount -t debugfs%'")
        self.assertCountEqual(["hfi1_0", "mlx5_0"], asked)
