"""Tunes `mi` on each alignment, then times it beside the plain loop and ProDy.

    python bench/mi.py ALIGNMENTS_FOLDER --budget 120s --store mi.sqlite

Needs build/ocltune and `pip install prody`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

BENCH = Path(__file__).parent
GOALS = {
    "42x1010": 130,
    "DHFR.a2m.gz": 50,
    "RF00059.fasta.gz": 50,
    "s1Ahalabi_1470.fasta.gz": 50,
}
PROCESS_GOAL = 5

Command = list[str | Path]


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def median_ms_in_turns(commands: list[Command], repeats: int) -> list[float]:
    """The first round only warms the caches."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(repeats + 1):
        for command, own in zip(commands, times, strict=True):
            start = time.perf_counter()
            output_of(command)
            own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own[1:]) for own in times]


def time_processes(ocltune: Command, alignment: Path, repeats: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        # ProDy goes by the extension, and does not know .a2m.
        renamed = Path(scratch, "alignment.fasta" + ".gz" * (alignment.suffix == ".gz"))
        renamed.write_bytes(alignment.read_bytes())
        ours, theirs = Path(scratch, "ours.npy"), Path(scratch, "theirs.npy")
        ours_ms, theirs_ms = median_ms_in_turns(
            [
                [*ocltune, alignment, "--unit", "nats", "-o", ours],
                [sys.executable, BENCH / "mi_prody.py", renamed, theirs],
            ],
            repeats,
        )
        # ProDy leaves the diagonal at zero.
        difference = np.abs(np.triu(np.load(ours) - np.load(theirs), 1)).max()
    return (
        f"{ours_ms:.0f} | {theirs_ms:.0f} | {theirs_ms / ours_ms:.1f}x ({PROCESS_GOAL}x) "
        f"| {difference:.1e}"
    )


def measure(name: str, options: argparse.Namespace) -> tuple[str, str]:
    """A row of the table, and the configuration that it is for."""
    ocltune = options.build / "ocltune"
    where = ["--device", options.device, "--store", options.store]
    is_file = not name.replace("x", "").isdigit()
    source = options.alignments / name if is_file else name
    sequences, _, columns = name.partition("x")
    sizes = ["--size", f"sequences={sequences}", "--size", f"columns={columns}"]
    problem = ["mi", *(["--input", source] if is_file else sizes), *where, "--json"]
    output_of([ocltune, "tune", *problem, "--budget", options.budget])
    host, device = json.loads(output_of([ocltune, "compare", *problem]))["rows"]
    interval = device["speedup_interval"]
    processes = " | | | "
    if is_file:
        processes = time_processes([ocltune, "mi", *where], Path(source), options.repeats)
    row = (
        f"| {name} | {host['sizes']['sequences']} x {host['sizes']['columns']} "
        f"| {host['compute_ms']:.1f} | {device['compute_ms']:.3f} | {device['speedup']:.0f}x, "
        f"{interval['low']:.0f} to {interval['high']:.0f} ({GOALS.get(name, '-')}x) "
        f"| {device['total_ms']:.1f} | {device['max_abs_error']:.1e} | {processes} |"
    )
    return row, f"{name}: {device['config']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("alignments", type=Path)
    parser.add_argument("--budget", default="120s", help="for each input")
    parser.add_argument("--store", type=Path, required=True)
    parser.add_argument("--build", type=Path, default=BENCH.parent / "build")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeats", type=int, default=5, help="of each whole process")
    parser.add_argument("--inputs", nargs="+", default=list(GOALS), help="files, or as 42x1010")
    options = parser.parse_args()
    print(
        "| Input | Shape | Plain loop ms | Compute ms | Speedup (goal) | Total ms | Largest error "
        "| `ocltune mi` ms | ProDy ms | Speedup (goal) | Largest difference |"
    )
    print("|---" * 11 + "|")
    configs = []
    for name in options.inputs:
        row, config = measure(name, options)
        print(row, flush=True)
        configs.append(config)
    print("", *configs, sep="\n")


if __name__ == "__main__":
    main()
