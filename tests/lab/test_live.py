"""`rdmascope capture` inside a Soft-RoCE guest, against iproute2, polling, and a dump of the same moment."""

import json

from harness import cache, debian, shell
from harness.checks import LabTest, rdmascope, read_json, slow
from harness.live import boot_with_program, capture, fetch_store, finish_series, start_series
from harness.soft_roce import Workload, bring_up, soft_roce_system

OWNER = {"ifname": "device", "pid": "pid", "comm": "comm"}
# For each of iproute2's listings: our view, and our column for each of its keys.
LISTINGS = {
    "dev": ("devices", {"ifname": "device", "node_guid": "node_guid", "node_type": "node_type"}),
    "link": ("ports", {"ifname": "device", "state": "state", "physical_state": "phys_state", "netdev": "netdev"}),
    "qp": ("qps", OWNER | {"lqpn": "qpn", "rqpn": "dest_qpn", "type": "type", "state": "state", "port": "port"}),
    "cq": ("cqs", OWNER | {"cqn": "cqn", "cqe": "depth", "users": "users"}),
    "srq": ("srqs", {"ifname": "device", "pid": "pid", "srqn": "srqn", "type": "type", "pdn": "pdn"}),
    "mr": ("mrs", OWNER | {"mrn": "mrn", "mrlen": "length", "pdn": "pdn"}),
    "pd": ("pds", OWNER | {"pdn": "pdn", "users": "users", "ctxn": "ctxn"}),
    "ctx": ("contexts", OWNER | {"ctxn": "ctxn"}),
    "cm_id": ("cm_ids", OWNER | {"cm-idn": "cm_idn", "state": "state", "ps": "port_space", "src-addr": "src_addr"}),
}
LISTINGS["qp"][1].update({"sq-psn": "sq_psn", "rq-psn": "rq_psn"})


class LiveGuest(LabTest):
    series = "6.1"
    cpus = 1

    @classmethod
    def setUpClass(cls):
        cls.work = cls.scratch()
        system = soft_roce_system(debian.current_kernel(cls.series), cls.work / "root")
        system.add_debian_programs("usr/bin/ssh", "usr/bin/ssh-keygen", "usr/sbin/sshd")
        system.add_modules("mlx5_core")
        system.add_file(cache.LAB / "guest/sshd-up", "usr/bin/sshd-up")
        cls.guest = cls.enterClassContext(boot_with_program(system, cls.work, cls.cpus))
        cls.without_devices = cls.guest.attempt("rdmascope capture -o none.rdmascope; echo $? $(ls; grep ib_ /proc/modules)")
        cls.metrics_without_devices = cls.guest.attempt(
            "echo rdmascope_port_active 1 >old.prom; rdmascope export --live -o old.prom 2>/dev/null; echo $?; grep -v '#' old.prom"
        )
        bring_up(cls.guest)

    def workload(self, seed, *commands):
        workload = Workload(self.guest, seed)
        self.addCleanup(workload.quit)
        workload.do(*commands)
        return workload


class Linux61(LiveGuest):
    @classmethod
    def setUpClass(cls):
        """Takes every view of one moment, in which nothing moves, before polling empties the queues."""
        super().setUpClass()
        workload = Workload(cls.guest, seed=1)
        workload.do("first-moment", "idle 20", "second-moment", "end-stall")
        cls.guest.run("save-rdma-output")
        cls.store = capture(cls.guest, "whole")
        cls.guest.dump(cls.work / "vmcore")
        cls.without_rings = capture(cls.guest, "without-rings", "--no-rings")
        cls.warnings_to_user = cls.guest.run("su user -c 'rdmascope capture -o /tmp/user.rdmascope' && mv /tmp/user.* .")
        cls.unprivileged = fetch_store(cls.guest, "user")
        cls.busy_qp = next(qp for qp in workload.describe()["qps"] if qp["scenario"] == "rc_unpolled")
        cls.one_qp = capture(cls.guest, "one-qp", f"--device rxe0 --qp {cls.busy_qp['qpn']}")
        extcap = "rdmascope --extcap-interface rdmascope --capture --interval 0 --no-records"
        cls.extcap_said = cls.guest.run(f"{extcap} --count 2 --fifo live.pcapng")
        cls.extcap_refusal = cls.guest.attempt(f"su user -c '{extcap} --count 1 --fifo /dev/null'")
        cls.checked = cls.guest.attempt("rdmascope check --live --json")
        cls.guest.fetch(cls.work / "fetched")
        cls.truth = workload.poll()
        workload.quit()

    def assert_equals_iproute2(self, store):
        for listing, (view, columns) in LISTINGS.items():
            printed = read_json(self.work / f"fetched/rdma-json/rdma-{listing}.json")
            rows = store.select(view)
            self.assertEqual(len(printed), len(rows), view)
            for entry in printed:
                expected = {column: entry[key] for key, column in columns.items() if key in entry}
                if expected.get("dest_qpn") == 0:  # not connected
                    expected["dest_qpn"] = None
                self.assertTrue(any(expected.items() <= row.items() for row in rows), f"{view} lacks {expected}")

    def test_objects_equal_what_rdma_prints(self):
        for store in (self.store, self.without_rings):
            self.assert_equals_iproute2(store)
            for mr in read_json(self.work / "fetched/rdma-json/rdma-mr.json"):
                found = store.select("mrs", device=mr["ifname"], mrn=mr["mrn"])
                self.assert_rows([{"rkey": int(mr["rkey"], 16), "lkey": int(mr["lkey"], 16)}], found, "keys")

    def test_poll_context_is_the_kernels(self):
        """The MAD layer asks for IB_POLL_UNBOUND_WORKQUEUE, which iproute2 6.1 misnames from an older numbering."""
        found = self.without_rings.values("SELECT poll_context FROM cqs WHERE comm = 'ib_core'")
        self.assertEqual(["UNBOUND_WORKQUEUE"] * 2, found)

    def test_counters_equal_what_rdma_prints(self):
        for port in read_json(self.work / "fetched/rdma-json/rdma-statistic.json"):
            found = {row["name"]: row["value"] for row in self.store.select("counters", device=port["ifname"])}
            self.assertEqual({name: port[name] for name in port.keys() - {"ifname", "port"}}, found)

    def test_queues_equal_polling(self):
        self.assert_queues(self.store, self.truth)
        self.assertEqual([], self.store.select("problems"))

    def test_capture_equals_the_dump_of_the_same_moment(self):
        dumped = self.imported(self.work / "vmcore")
        differ = {"id", "record", "more_records", "origin", "details"}
        for view in ("devices", "qps", "cqs", "srqs", "mrs", "pds", "cm_ids", "rings", "completions", "work_requests"):
            live = self.store.select(view)
            self.assertEqual(len(dumped.select(view)), len(live), view)
            for row in dumped.table(view, without=differ):
                known = {column: value for column, value in row.items() if value is not None}
                self.assertTrue(any(known.items() <= other.items() for other in live), f"{view} lacks {known}")
        log = "SELECT time, level, message FROM log_lines ORDER BY seq LIMIT 200"
        self.assertEqual(dumped.rows(log), self.store.rows(log))

    def test_coverage_says_what_each_capture_could_see(self):
        def coverage(store, view):
            sql = "SELECT ifnull(reason, state) FROM coverage WHERE part = ? AND ifnull(device, 'rxe0') = 'rxe0'"
            return store.values(sql + " ORDER BY device IS NULL", view)[0]

        self.assertEqual([], self.store.rows("SELECT * FROM coverage WHERE state <> 'whole' AND part <> 'processes'"))
        for view in ("devices", "ports", "gids", "counters", "qps", "cqs", "mrs", "contexts"):
            self.assertEqual(["whole"] * 2, [coverage(store, view) for store in (self.without_rings, self.unprivileged)], view)
        self.assertEqual("narrowed", coverage(self.without_rings, "rings"))
        self.assertEqual(["no-permission"] * 2, [coverage(self.unprivileged, view) for view in ("rings", "log_lines")])
        self.assertEqual(["narrowed"] * 3, [coverage(self.one_qp, view) for view in ("devices", "qps", "cqs")])

    def test_check_live_finds_what_a_capture_does(self):
        status, output = self.checked
        self.assertEqual(1, status, output)
        found = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        expected = self.store.values("SELECT rule FROM findings WHERE severity = 'error'")
        self.assertCountEqual(expected, [finding["rule"] for finding in found if finding["severity"] == "error"])

    def test_extcap_sends_each_packet_of_a_series_once(self):
        self.assertEqual("", self.extcap_said.strip())
        self.assertEqual(2, self.extcap_refusal[0])
        self.assertIn("the queues cannot be read", self.extcap_refusal[1])
        files = (self.work / "fetched/live.pcapng", self.work / "one.pcapng")
        rdmascope("export", self.store.path, "--frames", "rebuilt", "-o", files[1])
        live, once = (shell.run("tshark", "-r", file, "-x") for file in files)
        self.assertTrue(once)
        self.assertEqual(once, live)

    def test_another_network_namespace_has_the_objects_and_says_that_counters_are_missing(self):
        inside = "mount -t sysfs none /sys && rdmascope capture -o inside.rdmascope --no-rings"
        self.guest.run(f"unshare -n -m sh -c '{inside}'")
        store = fetch_store(self.guest, "inside")
        self.assertEqual(2, len(store.select("qps", type="GSI")))
        self.assertEqual(["partial"] * 2, store.values("SELECT state FROM coverage WHERE part = 'counters'"))

    def test_a_read_that_is_stuck_costs_one_source_and_lets_the_program_exit(self):
        """A frozen process cannot be killed, just like one that waits for its adapter's firmware."""
        self.guest.run("mkdir /freezer && mount -t cgroup -o freezer none /freezer && mkdir /freezer/stuck")
        self.guest.run("echo FROZEN >/freezer/stuck/freezer.state")
        self.addCleanup(self.guest.run, "echo THAWED >/freezer/stuck/freezer.state")
        start_series(self.guest, "stuck", "--interval 0 --no-rings --timeout 8", snapshots=1)
        self.guest.run("cd /proc/$(cat /tmp/stuck.pid) && echo $(cat task/*/children) >/freezer/stuck/tasks")
        self.guest.run("n=$(grep -c 'rdmascope#' /tmp/stuck.log); until grep -q \"#$((n + 3)):\" /tmp/stuck.log; do sleep 0.3; done")
        self.guest.run("kill $(cat /tmp/stuck.pid)")
        self.assertEqual(0, finish_series(self.guest, "stuck")[0])
        # It was frozen between reads or within one, so besides its socket it may hold what it was reading.
        held = self.guest.run("for fd in /proc/$(cat /freezer/stuck/tasks)/fd/*; do readlink $fd; done")
        self.assertRegex(held, r"\Asocket:\S+\n((socket:|/sys/)\S+\n)?\Z")

        store = fetch_store(self.guest, "stuck")
        (last,) = store.values("SELECT max(id) FROM snapshots")
        self.assertEqual(["timed-out"], [problem["reason"] for problem in store.select("problems", snapshot=last)])
        self.assertEqual(2, len(store.select("ports", snapshot=last, state="ACTIVE")))

    def test_sysfs_adds_addresses(self):
        self.assertIn({"gid": "::ffff:192.0.2.1", "type": "RoCEv2"}, self.store.rows("SELECT gid, type FROM gids"))
        expected = {"mac": "02:00:00:00:00:02", "link_layer": "Ethernet", "rate": 10.0}
        self.assert_rows([expected], self.store.select("ports", device="rxe1"), "the port")
        self.assertEqual([0xFFFF, 0xFFFF], self.store.values("SELECT pkey FROM pkeys"))

    def test_an_ordinary_user_gets_less_and_is_told_why(self):
        self.assert_equals_iproute2(self.unprivileged)
        self.assertEqual([], self.unprivileged.select("work_requests"))
        self.assertEqual([None], self.unprivileged.values("SELECT DISTINCT rkey FROM mrs"))
        refused = {problem["location"].split()[0]: problem["reason"] for problem in self.unprivileged.select("problems")}
        self.assertEqual(dict.fromkeys(("/proc/kcore", "/dev/kmsg", "process"), "no-permission"), refused)
        self.assertRegex(self.warnings_to_user, "left out the rings.*root")

    def test_a_host_that_has_lost_its_devices_keeps_no_healthy_metrics(self):
        self.assertEqual("2\nrdmascope_read_whole 0\n", self.metrics_without_devices[1])

    def test_no_device_says_how_to_make_one_and_leaves_nothing(self):
        self.assertRegex(self.without_devices[1], r"no RDMA device.*\n.*rdma link add rxe0 type rxe.*\n2\n$")
        status, message = self.guest.attempt("rdmascope capture -o none.rdmascope --device mlx5_9")
        self.assertEqual(2, status)
        self.assertIn("this machine has rxe0, rxe1", message)

    def assert_only_rings_are_left_out(self, name, reason):
        store = fetch_store(self.guest, name)
        (problem,) = store.select("problems", location="/proc/kcore")
        self.assertRegex(problem["message"], f"left out the rings.*{reason}")
        self.assertEqual([], store.select("rings"))
        self.assertEqual(2, len(store.select("qps", type="GSI")))

    def test_a_container_that_masks_kcore(self):
        self.guest.run("unshare -m sh -c 'mount --bind /dev/null /proc/kcore && rdmascope capture -o masked.rdmascope'")
        self.assert_only_rings_are_left_out("masked", "--privileged")

    def test_zz_lockdown(self):
        """Runs last, since lockdown cannot be undone."""
        self.guest.run("mount -t securityfs none /sys/kernel/security && echo confidentiality >/sys/kernel/security/lockdown")
        self.guest.run("rdmascope capture -o locked.rdmascope")
        self.assert_only_rings_are_left_out("locked", "locked down")

    def test_a_kill_leaves_whole_snapshots_and_its_trace_is_cleared_up(self):
        self.workload(14, "idle 40")
        start_series(self.guest, "killed", "--interval 0 --trace --no-rings", snapshots=2)
        self.guest.run("kill -KILL $(cat /tmp/killed.pid)")
        self.assertEqual(137, finish_series(self.guest, "killed")[0])
        self.assertIn("rdmascope-", self.guest.run("ls /sys/kernel/tracing/instances"))
        store = capture(self.guest, "killed", "--trace --no-rings")
        self.assertEqual("", self.guest.run("ls /sys/kernel/tracing/instances"))
        self.assert_whole_snapshots(store, at_least=3, qps=42)

    def test_a_full_disk_leaves_whole_snapshots(self):
        self.workload(15, "idle 40")
        self.guest.run("mkdir /small && mount -t tmpfs -o size=3m none /small")
        start_series(self.guest, "full", "--interval 0 --no-rings", snapshots=1, folder="/small")
        self.guest.attempt("cat /dev/zero >/small/ballast")
        status, messages = finish_series(self.guest, "full")
        self.assertEqual(2, status)
        self.assertRegex(messages, "full.rdmascope: .*(full|space)")
        self.guest.run("mv /small/full.* . && umount /small")
        self.assert_whole_snapshots(fetch_store(self.guest, "full"), at_least=messages.count("rdmascope#"), qps=42)

    def assert_whole_snapshots(self, store, at_least, qps):
        self.assertEqual(["ok"], store.values("PRAGMA integrity_check"))
        counts = store.values("SELECT (SELECT count(*) FROM qps WHERE snapshot = s.id) FROM snapshots s")
        self.assertGreaterEqual(len(counts), at_least)
        self.assertEqual({qps}, set(counts))

    def test_one_qp_comes_with_its_queues(self):
        qp = self.busy_qp
        self.assertEqual(["rxe0"], self.one_qp.values("SELECT device FROM devices"))
        self.assertEqual([qp["qpn"]], self.one_qp.values("SELECT qpn FROM qps"))
        self.assertEqual({qp["send_cqn"], qp["recv_cqn"]}, set(self.one_qp.values("SELECT cqn FROM cqs")))
        self.assertEqual([qp["qpn"]], self.one_qp.values("SELECT DISTINCT qpn FROM work_requests"))

    def test_one_process(self):
        truth = self.workload(10, "idle 4").describe()
        store = capture(self.guest, "one-process", f"--pid {truth['pid']}")
        self.assert_queue_pairs(store, truth)
        self.assertEqual(["narrowed"], store.values("SELECT DISTINCT reason FROM coverage WHERE part = 'qps'"))
        for view in ("qps", "cqs", "pds", "mrs", "contexts"):
            self.assertEqual([truth["pid"]], store.values(f"SELECT DISTINCT pid FROM {view}"), view)

    def test_interrupted_series_with_trace_and_log(self):
        start_series(self.guest, "series", "--interval 0.5 --trace --no-rings", snapshots=1)
        self.workload(11, "idle 2")
        self.guest.run("echo a line for the series >/dev/kmsg")
        wanted = "SELECT 'seen' FROM log_lines WHERE message = 'a line for the series'"
        self.guest.run(f'until rdmascope query series.rdmascope "{wanted}" | grep -qx seen; do sleep 0.3; done')
        self.guest.run("kill -INT $(cat /tmp/series.pid)")
        self.assertEqual(0, finish_series(self.guest, "series")[0])
        self.assertEqual("", self.guest.run("ls /sys/kernel/tracing/instances"))

        store = fetch_store(self.guest, "series")
        self.assertEqual(["ok"], store.values("PRAGMA integrity_check"))
        self.assertEqual(["seen"], store.values(wanted))
        self.assertEqual([], store.values("SELECT seq FROM log_lines GROUP BY seq HAVING count(*) > 1"))

    def test_trace_has_the_tracepoints_of_a_new_device(self):
        self.guest.run("modprobe mlx5_core")
        start_series(self.guest, "trace", "--interval 0.5 --trace --no-rings", snapshots=1)
        enabled = self.guest.run("grep mlx5 /sys/kernel/tracing/instances/rdmascope-*/set_event || true").split()
        self.assertIn("mlx5:mlx5_fw", enabled)
        self.assertLessEqual(set(enabled), {"mlx5:mlx5_fw", "mlx5:mlx5_cmd"})
        self.guest.run("/usr/bin/ip link add v2 type veth peer name v3 && rdma link add rxe2 type rxe netdev v2")
        self.guest.run("rdma link del rxe2")
        wanted = "SELECT name FROM trace_events WHERE system = 'rdma_core' AND name = 'cq_free'"
        self.guest.run(f'for try in $(seq 20); do rdmascope query trace.rdmascope "{wanted}" | grep -q cq_free && break; done')
        self.guest.run("kill -TERM $(cat /tmp/trace.pid)")
        self.assertEqual(0, finish_series(self.guest, "trace")[0])
        self.assertIn("cq_alloc", fetch_store(self.guest, "trace").values("SELECT name FROM trace_events"))

    def test_flight_recorder_keeps_the_moments_around_a_failure(self):
        workload = self.workload(12, "first-moment")
        start_series(self.guest, "flight", "--interval 0.5 --keep 3 --until-error --no-rings", snapshots=4)
        workload.do("second-moment")
        status, messages = finish_series(self.guest, "flight")
        self.assertEqual(0, status)
        # A snapshot reads the counters and the log after the QPs, so they may be the first to show the failure.
        self.assertRegex(messages, r"stopped because (rxe\d QP \d+ (went to ERR|completed a request with)|.* counter-rising)")
        store = fetch_store(self.guest, "flight")
        failed = "SELECT (SELECT count(*) FROM qps WHERE snapshot = s.id AND state = 'ERR') > 0 FROM snapshots s"
        expected = [[0, 1, 1]] if "went to ERR" in messages else [[0, 1, 1], [0, 0, 1]]
        self.assertIn(store.values(failed + " ORDER BY id"), expected)

        first, _, last = (f"{store.path}#{number}" for number in store.values("SELECT id FROM snapshots ORDER BY id"))
        self.assertRegex(rdmascope("diff", first, last, statuses=[1]).stdout, r"sent_pkts.*\n.*\(\+\d+, [\d.]+/s\)")
        self.assertNotIn("sent_pkts", rdmascope("diff", first, last, "--hide-moving", statuses=[1]).stdout)

    def test_flight_recorder_wakes_for_a_program_that_failed_and_went(self):
        workload = Workload(self.guest, 16)
        workload.do("first-moment")
        start_series(self.guest, "woken", "--interval 100000 --until-error --no-rings", snapshots=1)
        self.guest.run("kill -STOP $(cat /tmp/woken.pid)")
        workload.do("second-moment")
        workload.quit()
        self.guest.run("kill -CONT $(cat /tmp/woken.pid)")
        status, messages = finish_series(self.guest, "woken")
        self.assertEqual(0, status)
        # The later Soft-RoCE logs a failed completion; the earlier leaves only a counter.
        reason = "of a new finding: counter-rising on rxe0" if self.series == "6.1" else r"rxe0 QP \d+ .* REM_ACCESS_ERR"
        self.assertRegex(messages, f"stopped because {reason}")
        self.assertEqual([], fetch_store(self.guest, "woken").select("qps", state="ERR"))

    def test_over_ssh(self):
        workload = self.workload(13, "first-moment")
        self.guest.run("sshd-up")
        store = capture(self.guest, "remote", "--ssh node")
        self.assertEqual([{"host": "lab", "kind": "live"}], store.rows("SELECT host, kind FROM snapshots"))
        self.assert_queues(store, workload.poll())
        status, message = self.guest.attempt("rdmascope capture -o never.rdmascope --ssh node --remote-program absent")
        self.assertEqual(2, status)
        self.assertIn("--remote-program", message)


@slow
class Linux612(Linux61):
    series = "6.12"


@slow
class Soak61(LiveGuest):
    cpus = 2

    def test_200_captures_during_traffic_and_churn(self):
        workload = self.workload(20)
        workload.start("churn-until /tmp/stop")
        try:
            store = capture(self.guest, "churn", "--count 200 --interval 0")
        finally:
            self.guest.run("touch /tmp/stop")
            rounds = int(workload.finish())  # it fails if one request failed or was lost
        self.assertGreater(rounds, 200)
        self.assertEqual([200], store.values("SELECT count(*) FROM snapshots"))
        self.assertNotRegex(self.guest.run("dmesg"), "BUG|Oops|WARNING: CPU")

        lasting = "SELECT count(*) FROM qps GROUP BY device, qpn ORDER BY 1 DESC LIMIT 4"
        self.assertEqual([200, 200], store.values(lasting)[:2])
        self.assertGreater(store.values("SELECT count(DISTINCT qpn) FROM qps")[0], 200)
        # What was read from freed memory would show as one of these.
        self.assertEqual([], store.rows("SELECT * FROM qps WHERE type NOT IN ('RC', 'GSI') OR qpn = 0 OR state IS NULL"))
        self.assertEqual([], store.rows("SELECT * FROM completions WHERE status <> 'SUCCESS'"))
        self.assertEqual([], store.rows("SELECT * FROM problems"))
        self.assertEqual([], store.rows("SELECT rule, summary FROM findings WHERE severity <> 'info'"))

    def test_100_snapshots_of_an_idle_host_take_at_most_5_times_one(self):
        self.workload(21, "idle 100")
        one, hundred = (capture(self.guest, f"idle-{n}", f"--count {n} --interval 0") for n in (1, 100))
        self.assertEqual([100], hundred.values("SELECT count(DISTINCT snapshot) FROM work_requests"))
        self.assertLessEqual(hundred.path.stat().st_size, 5 * one.path.stat().st_size)


@slow
class Soak612(Soak61):
    series = "6.12"
