"""Each staged fault gives its finding, and healthy queues and near misses give none."""

import json

from harness import debian, dumps
from harness.checks import LabTest, read_json, slow

# By scenario: the device whose QP is blamed, the rule, and the cause where the rule tells several apart.
FAULTS = {
    "bad_rkey": ("rxe0", "remote-access", "no-such-key"),
    "out_of_range": ("rxe0", "remote-access", "out-of-range"),
    "no_permission": ("rxe0", "remote-access", "no-permission"),
    "bad_lkey": ("rxe0", "local-protection", "no-such-key"),
    "too_long": ("rxe1", "length", None),
    "peer_gone": ("rxe0", "retry-exceeded", "peer-missing"),
    "peer_in_init": ("rxe0", "retry-exceeded", "peer-state"),
    "wrong_psn": ("rxe0", "retry-exceeded", "ends-disagree"),
    "wrong_dest_qpn": ("rxe0", "retry-exceeded", "ends-disagree"),
    "port_down": ("rxe0", "retry-exceeded", "port-down"),
    "rnr_exceeded": ("rxe0", "rnr-exceeded", None),
    "rnr_stuck": ("rxe0", "receiver-not-ready", None),
    "srq_empty": ("rxe0", "receiver-not-ready", None),
    "wrong_qkey": ("rxe0", "qkey-mismatch", None),
    "sq_full_unsignalled": ("rxe0", "send-queue-full", None),
}
HEALTHY = {"idle", "rc_unpolled", "sq_wrapped", "srq", "ud"}
NEAR_MISSES = {"cq_nearly_full", "just_enough_receives", "last_byte_of_region", "read_of_read_only"}


def alarms(store, **equal):
    return [finding for finding in store.select("findings", **equal) if finding["severity"] != "info"]


def rules(findings):
    return {finding["rule"] for finding in findings}


class StagedFaults(LabTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = dumps.staged_faults(debian.current_kernel(), every_form=True)
        cls.scenes = {}
        for name in (".", "more-faults", "link-down"):
            store = cls.imported(cls.folder / name / "vmcore")
            for qp in read_json(cls.folder / name / "truth.json")["qps"]:
                cls.scenes.setdefault(qp["scenario"], []).append((store, qp))

    def end_of(self, scenario, device="rxe0"):
        return next((store, qp) for store, qp in self.scenes[scenario] if qp["dev"] == device)

    def test_each_fault_is_named_with_its_cause(self):
        for scenario, (device, rule, cause) in FAULTS.items():
            with self.subTest(scenario):
                store, qp = self.end_of(scenario, device)
                found = {finding["rule"]: finding for finding in alarms(store, device=device, qpn=qp["qpn"])}
                self.assertIn(rule, found)
                if cause:
                    self.assertEqual(cause, json.loads(found[rule]["details"]).get("cause"))

    def test_healthy_queues_and_near_misses_raise_no_alarm(self):
        for scenario in HEALTHY | NEAR_MISSES:
            for store, qp in self.scenes[scenario]:
                self.assertEqual([], alarms(store, device=qp["dev"], qpn=qp["qpn"]), scenario)
                self.assertEqual([], alarms(store, device=qp["dev"], cqn=qp["send_cqn"]), scenario)
        store, qp = self.end_of("sq_full_signalled")
        self.assertNotIn("send-queue-full", rules(alarms(store, device="rxe0", qpn=qp["qpn"])))

    def test_only_the_overflowed_cq_is_full(self):
        store, qp = self.end_of("cq_overflow")
        self.assertEqual([qp["send_cqn"]], [finding["cqn"] for finding in alarms(store, rule="cq-full")])

    def test_only_the_empty_srq_is_empty(self):
        self.assertEqual(1, len(alarms(self.end_of("srq_empty")[0], rule="srq-empty")))
        self.assertEqual([], alarms(self.end_of("srq")[0], rule="srq-empty"))

    def test_idle_ends_that_disagree_are_noted(self):
        for scenario in ("wrong_mtu", "wrong_read_depth"):
            found = [f for store, qp in self.scenes[scenario] for f in store.select("findings", device=qp["dev"], qpn=qp["qpn"])]
            self.assertIn("ends-disagree", rules(found), scenario)

    def test_no_progress_takes_two_snapshots(self):
        single, stuck = self.end_of("rnr_stuck")
        self.assertEqual([], single.select("findings", rule="no-progress"))
        both = self.imported(self.folder / "earlier/vmcore", self.folder / "vmcore")
        self.assertEqual([stuck["qpn"]], [finding["qpn"] for finding in alarms(both, rule="no-progress")])

    def test_a_leak_and_a_cq_that_nobody_polls(self):
        store = self.imported(*(self.folder / f"neglect-{step}/vmcore" for step in range(3)))
        self.assertEqual({"cq-not-polled", "object-leak"}, rules(alarms(store, snapshot=3)))
        self.assertEqual([], alarms(store, snapshot=1))


@slow
class HealthyTraffic(LabTest):
    def test_perftest_raises_no_alarm(self):
        for program in ("ib_write_bw", "ib_send_bw"):
            with self.subTest(program):
                folder = dumps.healthy_traffic(debian.current_kernel()) / program
                store = self.imported(folder / "vmcore", folder / "vmcore.later")
                sent = "SELECT DISTINCT next_psn FROM qps WHERE comm = ? AND device = 'rxe0'"
                self.assertEqual(2, len(store.values(sent, program)), "it was sending")
                self.assertEqual([], alarms(store))
