"""Importing crash dumps: beside drgn, as they grow, and in a batch."""

import os
import shutil
import statistics
import struct
import subprocess
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import ROOT, Bench, Cost, in_turns

BATCH_SIZE = 20


def lab(*arguments: object) -> Path:
    command = [ROOT / "tests/lab/make-dump", *map(str, arguments)]
    return Path(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.strip())


def dump(qps: int, megabytes: int) -> Path:
    return lab("many", "--qps", qps, "--ram", megabytes) / "vmcore"


def own_share(command: list[str | Path]) -> float:
    """Of the processor time that it and its children use."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        ticks = [int(word) for word in Path(f"/proc/{process.pid}/stat").read_text().split()[13:17]]
    return sum(ticks[:2]) / sum(ticks)


def of_other_hosts(kdump: bytes, count: int) -> Iterator[bytes]:
    """Copies of a lab guest's dump, each with another host name in its kernel's utsname."""
    page_size, sub_header_pages, bitmap_pages = struct.unpack_from("<iiI", kdump, 428)
    first_descriptor = (1 + sub_header_pages + bitmap_pages) * page_size
    (first_page,) = struct.unpack_from("<Q", kdump, first_descriptor)
    descriptor = struct.Struct("<QII8x")
    system = b"Linux".ljust(65, b"\0")
    for at in range(first_descriptor, first_page, descriptor.size):
        offset, size, is_packed = descriptor.unpack_from(kdump, at)
        page = zlib.decompress(kdump[offset : offset + size]) if is_packed else kdump[offset : offset + size]
        if (name := page.find(system + b"lab\0")) >= 0:
            break
    else:
        raise ValueError("the dump does not name its host")
    name += len(system)
    moved = kdump[:at] + descriptor.pack(len(kdump), page_size, 0) + kdump[at + descriptor.size :]
    for index in range(count):
        yield moved + page[:name] + b"lab%02d\0" % index + page[name + 6 :]


def measure(bench: Bench) -> None:
    def importing(path: Path) -> Callable[[], Cost]:
        return lambda: bench.store_cost("import", path, runs=1)

    kdump = lab("many-crashed") / "vmcore"
    drgn = ["/usr/bin/python3", ROOT / "tests/bench/peers/drgn_walk.py", kdump, lab("debug-info")]
    ours_beside, peer = in_turns(10, importing(kdump), lambda: bench.cost(drgn, runs=1))
    bench.note("2,000 QPs, from kdump and makedumpfile", ours_beside)
    bench.note("drgn", peer)
    bench.report("times faster than drgn", peer.seconds / ours_beside.seconds, at_least=2)
    bench.report("share of drgn's memory", ours_beside.megabytes / peer.megabytes, at_most=0.33)

    usual = dump(2000, 512)
    ours, many_qps, much_memory = in_turns(5, *map(importing, (usual, dump(20000, 2048), dump(2000, 5120))))
    bench.note("2,000 QPs, from QEMU", ours)
    for what, cost, limit in ("20,000 QPs", many_qps, 11), ("10 times the RAM", much_memory, 1.5):
        bench.note(what, cost)
        bench.report(f"{what}, times the time", cost.seconds / ours.seconds, at_most=limit)

    (folder := bench.scratch / "crashes").mkdir()
    for index in range(BATCH_SIZE):
        shutil.copyfile(usual, folder / f"vmcore-{index}")
    store = bench.scratch / "batch.rdmascope"

    def batch_on(cores: str) -> Callable[[], Cost]:
        command = ["taskset", "-c", cores, bench.rdmascope, "batch", folder, "-o", store]
        return lambda: bench.cost(command, runs=1, before=lambda: store.unlink(missing_ok=True))

    one, two = in_turns(3, batch_on("0"), batch_on("0,1"))
    bench.note(f"batch of {BATCH_SIZE} on one core", one)
    bench.note("on two", two)
    bench.report("times faster on two cores", one.seconds / two.seconds, at_least=1.7)

    def storing_share() -> float:
        store.unlink()
        return own_share([bench.rdmascope, "batch", folder, "-o", store])

    bench.report("the storing process's share of the work", statistics.median(storing_share() for _ in range(5)), at_most=0.1)
    for index, renamed in enumerate(of_other_hosts(usual.read_bytes(), BATCH_SIZE)):
        (folder / f"vmcore-{index}").write_bytes(renamed)
    bench.report("the same if no rows are shared", statistics.median(storing_share() for _ in range(5)), at_most=0.25)
