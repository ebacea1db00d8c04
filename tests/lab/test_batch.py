"""Many real dumps at once, and imports that are killed or run out of room."""

import json
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from harness import debian, dumps
from harness.checks import LabTest, Store, program, rdmascope

COPIES = 6


def children(parent):
    return [int(pid) for pid in Path(f"/proc/{parent}/task/{parent}/children").read_text().split()]


def reads(batch, name):
    """Whether a worker of this batch has the file open."""
    with suppress(OSError):
        workers = [worker for scheduler in children(batch) for worker in children(scheduler)]
        return any(file.readlink().name == name for worker in workers for file in Path(f"/proc/{worker}/fd").iterdir())
    return False


class Fleet(LabTest):
    @classmethod
    def setUpClass(cls):
        cls.dump = dumps.staged_faults(debian.current_kernel(), every_form=True) / "vmcore"
        cls.one = cls.imported(cls.dump)
        cls.crashes = cls.scratch()
        for index in range(COPIES):
            (cls.crashes / f"node{index}").mkdir()
            shutil.copyfile(cls.dump, cls.crashes / f"node{index}/vmcore")

    def output(self):
        return Store(self.scratch() / "all.rdmascope")

    def assert_whole(self, store):
        """Returns the number of snapshots, each of which has all that the dump gives."""
        self.assertEqual(["ok"], store.values("PRAGMA integrity_check"))
        snapshots = store.values("SELECT id FROM snapshots WHERE kind = 'dump'")
        for snapshot in snapshots:
            # A counter's value is noted only where no earlier snapshot of the host shows whether it rises.
            findings = "(SELECT * FROM findings WHERE rule <> 'counter-high')"
            for view in ("qps", "work_requests", "completions", "rxe_send_wqe", findings):
                self.assertEqual(len(self.one.select(view)), len(store.select(view, snapshot=snapshot)), view)
        return len(snapshots)

    def test_bad_inputs_cost_only_themselves(self):
        folder, store = self.scratch(), self.output()
        shutil.copyfile(self.dump, folder / "good")
        (folder / "cut").write_bytes(self.dump.read_bytes()[:100000])
        (folder / "program").write_bytes(bytes(range(256)))
        os.mkfifo(folder / "pipe")
        os.symlink(".", folder / "loop")
        with open(folder / "endless.log", "w") as endless:
            endless.write("some text\n" * 10000)
            endless.truncate(1 << 40)
        done = rdmascope("batch", folder, "-o", store.path, "--timeout", 5, "--json", statuses=[1])
        failures = {
            os.path.basename(line["source"]): line["example"]
            for line in map(json.loads, done.stdout.splitlines())
            if line["severity"] == "failed"
        }
        self.assertEqual({"cut", "endless.log"}, failures.keys())
        self.assertIn("--timeout", failures["endless.log"])
        self.assertEqual(1, self.assert_whole(store))

        os.unlink(folder / "endless.log")
        shutil.copyfile(self.dump, folder / "new")
        again = rdmascope("batch", folder, "-o", store.path, statuses=[1]).stdout
        self.assertIn("1 decoded, 1 done before, 1 failed, 1 of no known kind", again)
        self.assertEqual(1, len(store.values("SELECT id FROM snapshots WHERE source LIKE '%/cut'")))

    def test_an_input_that_needs_too_much_memory_fails_alone(self):
        done = rdmascope("batch", self.crashes / "node0", "-o", self.output().path, "--memory", 1, statuses=[1])
        self.assertIn("1 failed", done.stdout)

    def test_shards_merge_into_the_whole(self):
        parts = [self.output().path for _ in range(3)]
        for index, part in enumerate(parts):
            rdmascope("batch", self.crashes, "--shard", f"{index + 1}/3", "-o", part)
        store = self.output()
        rdmascope("merge", *parts, "-o", store.path)
        self.assertEqual(COPIES, self.assert_whole(store))
        lines = map(json.loads, rdmascope("batch", self.crashes, "-o", store.path, "--json").stdout.splitlines())
        groups = {line["fault"]: line["inputs"] for line in lines}
        rules = self.one.values("SELECT rule FROM findings WHERE severity != 'info'") or ["no-fault-found"]
        self.assertEqual(dict.fromkeys(rules, COPIES), groups)
        self.assertEqual(COPIES, self.assert_whole(store))

    def kill_during(self, arguments, store):
        """Kills it at seeded moments once it has begun to write; what was stored before stays, and so does each whole."""
        moments = random.Random(1)
        stored = self.assert_whole(store)
        for _ in range(4):
            with subprocess.Popen([program(), *arguments, "-o", store.path], stdout=subprocess.DEVNULL) as process:
                while process.poll() is None and not os.path.exists(f"{store.path}-wal"):
                    time.sleep(0.002)
                time.sleep(moments.uniform(0, 0.15))
                process.kill()
            rdmascope("list", store.path, "snapshots")
            self.assertGreaterEqual(self.assert_whole(store), stored)
            stored = self.assert_whole(store)

    def store_with_one_snapshot(self):
        store = self.output()
        shutil.copyfile(self.one.path, store.path)
        return store

    def test_a_killed_import_leaves_whole_snapshots(self):
        self.kill_during(["import", *[self.dump] * COPIES], self.store_with_one_snapshot())

    def test_a_killed_batch_or_merge_resumes(self):
        batched = self.store_with_one_snapshot()
        for arguments, store in (["batch", self.crashes], batched), (["merge", batched.path], self.store_with_one_snapshot()):
            self.kill_during(arguments, store)
            rdmascope(*arguments, "-o", store.path)
            self.assertEqual(COPIES + 1, self.assert_whole(store))
            self.assertEqual([store.path.name], os.listdir(store.path.parent))

    def stopped_batch(self, stop):
        """Calls `stop` with its pid when one input is done and the next is being read."""
        folder, store = self.scratch(), self.output()
        shutil.copyfile(self.dump, folder / "a-dump")
        with open(folder / "b-endless.log", "w") as endless:
            endless.write("some text\n" * 10000)
            endless.truncate(1 << 40)
        command = [program(), "batch", folder, "-j", "1", "-o", store.path]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
            while not reads(process.pid, "b-endless.log"):
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            stop(process.pid)
            # Every process of the batch holds this pipe, so it ends only when they all have.
            errors = process.communicate(timeout=60)[1]
        self.assertNotEqual(0, process.returncode)
        return store, errors

    def test_an_interrupted_batch_keeps_what_is_done_and_blames_no_input(self):
        for send, number in (os.kill, signal.SIGTERM), (os.killpg, signal.SIGTERM), (os.killpg, signal.SIGINT):
            with self.subTest(send=send.__name__, signal=number.name):
                store, _ = self.stopped_batch(lambda pid: send(pid, number))
                self.assertEqual(["dump"], store.values("SELECT kind FROM snapshots"))
                self.assertEqual(1, self.assert_whole(store))
                self.assertEqual([store.path.name], os.listdir(store.path.parent))

    def test_a_killed_batch_leaves_no_worker(self):
        store, _ = self.stopped_batch(lambda pid: os.kill(pid, signal.SIGKILL))
        self.assertEqual(["ok"], store.values("PRAGMA integrity_check"))

    def test_a_batch_that_loses_its_scheduler_says_so(self):
        store, errors = self.stopped_batch(lambda pid: os.kill(children(pid)[0], signal.SIGKILL))
        self.assertIn("run the batch again", errors)
        self.assertEqual([], store.values("SELECT id FROM snapshots WHERE kind = 'failed'"))
        self.assertEqual([store.path.name], os.listdir(store.path.parent))

    def test_no_room_leaves_earlier_snapshots_whole(self):
        # Under another host's name, no row can be shared with the snapshot that is there.
        import_other, other = ["import", self.dump, "--host", "other"], self.output()
        rdmascope(*import_other, "-o", other.path)
        for arguments in import_other, ["merge", other.path]:
            store = self.store_with_one_snapshot()
            room = store.path.stat().st_size // 2
            done = subprocess.run(
                [program(), *arguments, "-o", store.path],
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(2, done.returncode, done.stderr)
            self.assertIn(str(store.path), done.stderr)
            self.assertEqual(1, self.assert_whole(store))
