"""Store a million mlx5 CQEs with their fields queryable, beside the sqlite3 shell importing the same rows from CSV."""

import csv
import json
import random
import sqlite3
import struct
import subprocess
import sys
from collections.abc import Iterator

from harness import Bench

CQES = 1_000_000
RING_DEPTH = 4096


def completions() -> Iterator[bytes]:
    """Sends and receives of 500 QPs, no two alike."""
    seeded = random.Random(1)
    for n in range(CQES):
        is_send = seeded.random() < 0.5
        qp = (0x0A if is_send else 0) << 24 | 0x100 + seeded.randrange(500)
        op_own = (0 if is_send else 2) << 4 | n // RING_DEPTH & 1
        yield struct.pack(">44xIQIHxB", seeded.randrange(65536), 10**12 + n * 731, qp, n & 0xFFFF, op_own)


def measure(bench: Bench) -> None:
    raw, rows, database = (bench.scratch / name for name in ("cqes.bin", "cqes.csv", "peer.sqlite"))
    with open(raw, "wb") as file:
        file.writelines(completions())
    ours = bench.store_cost("decode", "--type", "mlx5_cqe64", "--binary", raw)

    listing = subprocess.run([bench.rdmascope, "types", "mlx5_cqe64", "--json"], capture_output=True, check=True)
    fields = [json.loads(line) for line in listing.stdout.splitlines()]
    names = ", ".join(f'"{field["field"]}"' for field in fields)
    with open(rows, "w", newline="") as text:
        csv.writer(text).writerows(
            sqlite3.connect(bench.scratch / "out.rdmascope").execute(f"SELECT {names} FROM mlx5_cqe64")
        )
    columns = ", ".join(f'"{field["field"]}" {"INTEGER" if field["count"] == 1 else "TEXT"}' for field in fields)
    command = ["sqlite3", database, f"CREATE TABLE cqes ({columns})", f".import --csv {rows} cqes"]
    peer = bench.cost(command, before=lambda: database.unlink(missing_ok=True))
    if sqlite3.connect(database).execute("SELECT count(*) FROM cqes").fetchone() != (CQES,):
        sys.exit("the store did not hold every CQE")

    bench.note("sqlite3", peer)
    bench.note("rdmascope", ours)
    bench.report("time, as a share of the sqlite3 shell's", ours.seconds / peer.seconds, at_most=1)
    bench.report("memory in MB", ours.megabytes, at_most=128)
