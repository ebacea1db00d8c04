"""Importing crash dumps: beside drgn, as they grow, and in a batch."""

import shutil
import subprocess
from pathlib import Path

from harness import ROOT, Bench

BATCH_SIZE = 20


def lab(*arguments: object) -> Path:
    command = [ROOT / "tests/lab/make-dump", *map(str, arguments)]
    return Path(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip())


def dump(qps: int, megabytes: int) -> Path:
    return lab("many", "--qps", qps, "--ram", megabytes) / "vmcore"


def measure(bench: Bench) -> None:
    usual, many_qps, much_memory = dump(2000, 512), dump(20000, 2048), dump(2000, 5120)
    ours = bench.store_cost("import", usual, runs=5)
    bench.note("2,000 QPs", ours)

    kdump = lab("many-crashed") / "vmcore"
    ours_beside = bench.store_cost("import", kdump, runs=5)
    peer = bench.cost(["/usr/bin/python3", ROOT / "tests/bench/peers/drgn_walk.py", kdump, lab("debug-info")])
    bench.note("the same from kdump and makedumpfile", ours_beside)
    bench.note("drgn", peer)
    bench.report("times faster than drgn", peer.seconds / ours_beside.seconds, at_least=2)
    bench.report("share of drgn's memory", ours_beside.megabytes / peer.megabytes, at_most=0.33)

    for what, path, limit in ("20,000 QPs", many_qps, 11), ("10 times the RAM", much_memory, 1.5):
        cost = bench.store_cost("import", path, runs=5)
        bench.note(what, cost)
        bench.report(f"{what}, times the time", cost.seconds / ours.seconds, at_most=limit)

    (folder := bench.scratch / "crashes").mkdir()
    for index in range(BATCH_SIZE):
        shutil.copyfile(usual, folder / f"vmcore-{index}")
    store = bench.scratch / "batch.rdmascope"
    one, two = (
        bench.cost(
            ["taskset", "-c", cores, bench.rdmascope, "batch", folder, "-o", store],
            runs=2,
            before=lambda: store.unlink(missing_ok=True),
        )
        for cores in ("0", "0,1")
    )
    bench.note(f"batch of {BATCH_SIZE} on one core", one)
    bench.note("on two", two)
    bench.report("times faster on two cores", one.seconds / two.seconds, at_least=1.7)
