"""Importing and exporting a capture of 200,000 RoCE packets, beside tshark reading the same fields."""

import struct

from harness import Bench

PACKETS = 200_000
PAYLOAD = 256


def capture(packets: int) -> bytes:
    """RC writes to 100 QPs. Their ICRCs are wrong, which costs as much to find out as if they were right."""
    parts = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)]
    for number in range(packets):
        write = struct.pack(">BBHIIQII", 10, 0, 0xFFFF, 16 + number % 100, number // 100, 0x7000, 1, PAYLOAD)
        udp = struct.pack(">HHHH", 50000, 4791, 8 + len(write) + PAYLOAD + 4, 0) + write + bytes(PAYLOAD + 4)
        ip = struct.pack(">BBHHHBBHII", 0x45, 0, 20 + len(udp), 0, 0x4000, 64, 17, 0, 0xC0000201, 0xC0000202)
        frame = bytes(12) + b"\x08\x00" + ip + udp
        parts.append(struct.pack("<IIII", 1_700_000_000, number, len(frame), len(frame)) + frame)
    return b"".join(parts)


def measure(bench: Bench) -> None:
    whole, tenth = bench.scratch / "whole.pcap", bench.scratch / "tenth.pcap"
    whole.write_bytes(capture(PACKETS))
    tenth.write_bytes(capture(PACKETS // 10))
    fields = [f"-einfiniband.bth.{name}" for name in ("opcode", "destqp", "psn")]
    tshark = bench.cost(["tshark", "-nr", whole, "-Tfields", *fields], runs=1)
    importing = bench.store_cost("import", whole, store="whole.rdmascope", runs=1)
    bench.store_cost("import", tenth, store="tenth.rdmascope", runs=1)
    exporting, exporting_tenth = (
        bench.cost([bench.rdmascope, "export", bench.scratch / f"{name}.rdmascope", "-o", "-"], runs=1)
        for name in ("whole", "tenth")
    )
    for what, cost in (("tshark", tshark), ("import", importing), ("export", exporting)):
        bench.note(what, cost)
    bench.report("import time / tshark's", importing.seconds / tshark.seconds, at_most=1)
    bench.report("export memory, ten times the packets", exporting.megabytes / exporting_tenth.megabytes, at_most=2)
