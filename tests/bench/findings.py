"""The rules run on every import, so their cost must grow no faster than the snapshot, in bounded memory."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from harness import ROOT, Bench, Cost, in_turns

QPS = int(os.environ.get("RDMASCOPE_BENCH_QPS", "20000"))
ENTRIES_EACH = 50

# Row n of each table. QPs pair up across rxe0 and rxe1. Where {failed} is 1, each has failed on its tenth request.
DEVICE, QPN, SLOT = "'rxe' || (n / {each} % 2)", "1000 + n / {each} / 2", "n % {each}"
STATUS = f"CASE WHEN NOT {{failed}} OR {SLOT} < 9 THEN 'SUCCESS' WHEN {SLOT} = 9 THEN 'RETRY_EXC_ERR' ELSE 'WR_FLUSH_ERR' END"
ENTRY = {"device": DEVICE, "qpn": QPN, "seq": SLOT, "slot": SLOT, "wr_id": "printf('0x%x', n)", "opcode": "'SEND'"}
TABLES = {
    "qps": {"device": DEVICE, "qpn": QPN, "dest_qpn": QPN, "send_cqn": QPN, "port": "1", "type": "'RC'"}
    | {"state": "iif({failed}, 'ERR', 'RTS')", "dgid": "'::ffff:192.0.2.' || (2 - n % 2)", "sq_outstanding": "0"},
    "work_requests": ENTRY | {"queue": "'send'", "state": "'done'", "signalled": "1"},
    "completions": ENTRY | {"cqn": QPN, "side": "'send'", "state": "'pending'", "status": STATUS},
}


def grown_sample(path: Path, qps: int, failed: bool) -> None:
    """The sample's first snapshot alone, with rows added to it."""
    shutil.copy(ROOT / "samples/soft-roce.rdmascope", path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM snapshots WHERE id > 1")
        for table, columns in TABLES.items():
            each = 1 if table == "qps" else ENTRIES_EACH
            (first,) = db.execute(f"SELECT max(id) + 1 FROM _rows_{table}").fetchone()
            values = ", ".join(columns.values()).format(each=each, failed=int(failed))
            db.execute(
                f"WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT {qps * each}) "
                f"INSERT INTO _rows_{table} (id, {', '.join(columns)}) SELECT {first} + n, {values} FROM numbers"
            )
            span = (first, first + qps * each - 1, table)
            db.execute("INSERT INTO _spans SELECT number, 1, 1 << 30, ?, ? FROM _tables WHERE name = ?", span)


def merging(bench: Bench, qps: int, failed: bool) -> Callable[[], Cost]:
    """`merge` copies the rows and runs the rules on them."""
    grown_sample(store := bench.scratch / f"{qps}-{failed}.rdmascope", qps, failed)
    return lambda: bench.store_cost("merge", store, runs=1)


def measure(bench: Bench) -> None:
    cases = (QPS, False), (QPS // 4, True), (QPS, True)
    healthy, quarter, failed = costs = in_turns(2, *(merging(bench, *case) for case in cases))
    for (qps, has_failed), cost in zip(cases, costs):
        bench.note(f"{qps} {'failed' if has_failed else 'healthy'} QPs, {qps * ENTRIES_EACH} completions", cost)
    bench.report("every QP failed / all healthy, time", failed.seconds / healthy.seconds, at_most=2)
    bench.report("four times the failed QPs, time", failed.seconds / quarter.seconds, at_most=5)
    bench.report("every QP failed, MB", failed.megabytes, at_most=128)
