"""Measures the time and peak memory with which ocltune refuses files that pass its limits.

The goal for each is 2 s, and twice the memory of the limit that is given beside it. The exit
status is 1 if a case misses that, or does not give the expected message.
"""

import argparse
import gzip
import json
import os
import struct
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20
GOAL_SECONDS = 2
# What the program and an OpenCL driver take before any file is read.
BASE_MIB = 160


@dataclass
class Case:
    name: str
    limit_mib: int
    says: str
    prepare: Callable[[Path], list[str]]


def repeated(file: Path, start: bytes, item: bytes, count: int) -> str:
    """A gzip file of one member, as gzip writes, made quickly by repeating one packed block."""
    block = item * max(1, min(count, 8 * MIB // len(item)))
    blocks = -(-count * len(item) // len(block))
    packer = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    first, each = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, block)
    )
    checksum = zlib.crc32(start)
    for _ in range(blocks):
        checksum = zlib.crc32(block, checksum)
    end = packer.flush() + struct.pack("<II", checksum, (len(start) + blocks * len(block)) % 2**32)
    file.write_bytes(gzip.compress(b"")[:10] + first + each * blocks + end)
    return str(file)


def problem(folder: Path, launches: list[object], fill: str = "random") -> str:
    (folder / "k.cl").write_text("kernel void k(global float* y) { *y = A; }")
    buffers = {"y": {"type": "float", "count": 1, "fill": fill, "output": True}}
    keys = {"source": "k.cl", "parameters": {"A": [1]}, "buffers": buffers, "launches": launches}
    (folder / "p.json").write_text(json.dumps(keys))
    return str(folder / "p.json")


LAUNCH = {"kernel": "k", "args": ["y"], "global": [1]}


def nested_loops(folder: Path) -> list[str]:
    inner = {"for": "j", "in": "range(100000)", "launches": [LAUNCH]}
    return ["best", problem(folder, [{"for": "i", "in": "range(100000)", "launches": [inner]}])]


def array(count: int, stored_bytes: int) -> Callable[[Path], list[str]]:
    def prepare(folder: Path) -> list[str]:
        header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({count},), }}\n".encode()
        with (folder / "y.npy").open("wb") as file:
            file.write(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header)
            file.truncate(file.tell() + stored_bytes)
        return ["space", problem(folder, [LAUNCH], "y.npy")]

    return prepare


def text(command: str, start: bytes, item: bytes, count: int) -> Callable[[Path], list[str]]:
    return lambda folder: [*command.split(), repeated(folder / "input.gz", start, item, count)]


MODEL = b'{"format":"ocltune-model","version":1,"checksum":""}\n'
BESTS = b'{"format":"ocltune-bests","version":1,"bests":['
CASES = [
    Case("40 million sequences", 954, "many sequences", text("mi", b"", b">\nACDE\n", 40_000_000)),
    Case(
        "40 million, in Stockholm",
        954,
        "many sequences",
        text("mi", b"# STOCKHOLM 1.0\n", b"a ACDE\n", 40_000_000),
    ),
    Case("an endless sequence", 954, "many columns", text("mi", b">a\n", b"ACDE\n", 400_000_000)),
    Case(
        "1.2 billion residues",
        954,
        "many residues",
        text("mi", b"", b">\n" + b"A" * 30_000 + b"\n", 40_000),
    ),
    Case(
        "CSV of 200 million rows",
        1024,
        "limit",
        text("replay", b"A,time_ms\n", b"1,1\n", 2 * 10**8),
    ),
    # Its stated size has wrapped round to a small one, so the whole limit must be read.
    Case("CSV of 4 GiB", 1024, "1024 MiB", text("replay", b"A,time_ms\n", b" ", 4096 * MIB)),
    Case("CSV of 2 GiB", 1024, "1024 MiB", text("replay", b"A,time_ms\n", b" ", 2048 * MIB)),
    Case(
        "CSV with an endless row", 1024, "limit", text("replay", b"A,time_ms\n1,1\n", b",", 10**8)
    ),
    Case(
        "T4 of 400 million values", 1024, "limit", text("replay", b'{"results":[', b"0,", 4 * 10**8)
    ),
    Case("a model of 2 GiB", 1024, "limit", text("predict --top 1", MODEL, b"0,", 1024 * MIB)),
    Case("a problem file of 1 GiB", 4, "4 MiB", text("space", b"{", b" ", 1024 * MIB)),
    Case(".npy of 5 GiB", 4096, "4096 MiB", array(1280 * MIB, 5120 * MIB)),
    Case(".npy that promises 4 TB", 4096, "promises", array(10**12, 4)),
    Case("bests of 900 MB", 64, "64 MiB", text("import", BESTS, b"{},", 300_000_000)),
    Case("two loops of 100,000 passes", 64, "A=1", nested_loops),
]


def measure(command: list[str], folder: Path) -> tuple[float, float, float, str]:
    """Seconds, CPU seconds, peak MiB and what it said. A run that does not answer is ended."""
    environment = os.environ | {"OCLTUNE_STORE": str(folder / "store.db")}
    start = time.perf_counter()
    with (folder / "said").open("w") as said:
        process = subprocess.Popen(command, stdout=said, stderr=said, env=environment)
    deadline = threading.Timer(10 * GOAL_SECONDS, process.kill)
    deadline.start()
    usage = os.wait4(process.pid, 0)[2]
    deadline.cancel()
    seconds = time.perf_counter() - start
    return (
        seconds,
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / 1024,
        (folder / "said").read_text(),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocltune", default="build/ocltune")
    parser.add_argument("--only", default="", help="run the cases whose names hold this")
    arguments = parser.parse_args()
    missed = False
    print("| Input | Limit, MiB | Seconds | CPU seconds | Peak MiB | Goal |")
    print("|---|---|---|---|---|---|")
    for case in (case for case in CASES if arguments.only in case.name):
        with tempfile.TemporaryDirectory() as name:
            command = [arguments.ocltune, *case.prepare(Path(name))]
            seconds, cpu_seconds, peak_mib, said = measure(command, Path(name))
        is_met = seconds <= GOAL_SECONDS and peak_mib <= 2 * case.limit_mib + BASE_MIB
        verdict = "met" if is_met else "missed"
        if case.says not in said:
            verdict = f"said: {said.strip()[:100]}"
        missed |= verdict != "met"
        figures = f"{seconds:.2f} | {cpu_seconds:.2f} | {peak_mib:.0f}"
        print(f"| {case.name} | {case.limit_mib} | {figures} | {verdict} |")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
