"""A dump in which the real mlx5, hns and hfi1 drivers built their queues, against the drivers' own polling."""

from harness import adapters, debian
from harness.checks import LabTest, read_json, slow


@slow
class StandInAdapters(LabTest):
    @classmethod
    def setUpClass(cls):
        folder = adapters.staged_adapters(debian.current_kernel())
        cls.truths = {family: read_json(folder / f"{family}.json") for family in adapters.FAMILIES}
        cls.store = cls.imported(folder / "vmcore")

    def test_queues_equal_polling(self):
        for family, truth in self.truths.items():
            with self.subTest(family):
                self.assert_queues(self.store, truth)

    def test_pending_events(self):
        for eq in (eq for truth in self.truths.values() for eq in truth["eqs"]):
            expected = [{"object": e["object"]} for e in eq["pending"]] if eq.get("kind") == "CEQ" else eq["pending"]
            found = self.store.select("events", "seq", device=eq["dev"], eqn=eq["eqn"], state="pending")
            self.assert_rows(expected, found, f"{eq['dev']} EQ {eq['eqn']}")

    def test_packets_that_wait_in_hfi1_contexts(self):
        for context in self.truths["hfi1"]["contexts"]:
            expected = [{column: packet[column] for column in ("opcode", "qpn", "psn")} for packet in context["pending"]]
            found = self.store.select("packets", "seq", device=context["dev"], ctxt=context["ctxt"], state="pending")
            self.assert_rows(expected, found, f"context {context['ctxt']}")

    def test_only_the_corrupted_hop_tables_are_blamed(self):
        staged = {(qp["dev"], qp["qpn"]) for qp in self.truths["hns"]["qps"] if qp["scenario"] == "bad_hop"}
        self.assertTrue(staged)
        self.assertEqual(staged, {(f["device"], f["qpn"]) for f in self.store.select("findings", rule="bad-hop-table")})

    def test_only_the_context_mapped_from_a_bus_address_is_blamed(self):
        staged = {c["ctxt"] for c in self.truths["hfi1"]["contexts"] if c["scenario"] == "bad_mapping"}
        self.assertTrue(staged)
        self.assertEqual(staged, {f["ctxt"] for f in self.store.select("findings", rule="wrong-user-mapping")})
