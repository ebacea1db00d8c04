"""Diffing two snapshots of 100,000 QPs, beside importing one."""

import json
import random
import subprocess

from harness import Bench, in_turns

QPS = 100_000


def listing(failed_share: float, seed: int) -> str:
    """As `rdma -j res show qp` prints it, in an order of its own."""
    chance = random.Random(seed)
    qps = [
        {"ifindex": 0, "ifname": "mlx5_0", "port": 1, "lqpn": qpn, "rqpn": qpn ^ 1, "type": "RC"}
        | {"state": "ERR" if chance.random() < failed_share else "RTS", "rq-psn": qpn * 7, "sq-psn": qpn * 11}
        | {"path-mig-state": "MIGRATED", "pdn": 3, "pid": 4242, "comm": "python"}
        for qpn in range(16, 16 + QPS)
    ]
    chance.shuffle(qps)
    return json.dumps(qps)


def measure(bench: Bench) -> None:
    before, after = bench.scratch / "before.json", bench.scratch / "after.json"
    before.write_text(listing(0, seed=1))
    after.write_text(listing(0.01, seed=2))
    subprocess.run([bench.rdmascope, "import", after, "-o", bench.scratch / "after.rdmascope"], capture_output=True, check=True)
    stores = [path.with_suffix(".rdmascope") for path in (before, after)]
    importing, diffing = in_turns(
        5,
        lambda: bench.store_cost("import", before, store="before.rdmascope", runs=1),
        lambda: bench.cost([bench.rdmascope, "diff", "--json", *stores], runs=1, statuses=[1]),
    )
    bench.note("import", importing)
    bench.note("diff of two stores, with 1% of the QPs changed", diffing)
    bench.report("share of the import's time", diffing.seconds / importing.seconds, at_most=1)
