"""Measures what `ocltune exec` adds to a launch and to a program's start.

The launch has four arguments, all set each time, and a scalar that changes each time. The kernel
is too small to have a faster configuration, so the winners are named here: one that only has
another work-group, and one that has a build of its own.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
Command = list[str]


def run(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def elapsed_ms(command: Command) -> float:
    start = time.perf_counter()
    run(command)
    return 1000 * (time.perf_counter() - start)


def in_turns(
    commands: dict[str, Command], measure: Callable[[Command], float], rounds: int
) -> None:
    figures: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds + 1):
        for name, command in commands.items():
            figures[name].append(measure(command))
    plain = next(iter(figures.values()))
    for name, own in figures.items():
        added = statistics.median(a - b for a, b in zip(own[1:], plain[1:], strict=True))
        print(f"| {name} | {statistics.median(own[1:]):.1f} | {added:+.1f} |")


def write_winner(exported: str, file: Path, has_own_build: bool) -> str:
    bests: dict[str, Any] = json.loads(exported)
    (problem,) = bests["problems"]
    (best,) = problem["devices"][0]["bests"]
    best["config"] = best["default"] | {"GROUP_X": 8}
    best["speedup"] = {"value": 2, "low": 1.5, "high": 2.5}
    if has_own_build:
        source = next(Path("tuned/sources").glob("*/program.cl"))
        problem["plan"]["captured"]["source"] = source.read_text()
    file.write_text(json.dumps(bests))
    return str(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), default=ROOT / "build")
    parser.add_argument("--rounds", type=int, default=30)
    options = parser.parse_args()
    ocltune = str(options.build / "ocltune")
    program = str(options.build / "bench/program_launches")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["OCLTUNE_STORE"] = "store.db"
        run([ocltune, "capture", "--no-rewrite", "-o", "tuned", "--", program, "64", "1"])
        run([ocltune, "tune", "tuned", "--budget", "2"])
        exported = run([ocltune, "export"])
        group = write_winner(exported, Path("group.json"), has_own_build=False)
        build = write_winner(exported, Path("build.json"), has_own_build=True)
        run([ocltune, "import", "--overwrite", group])
        stored = [ocltune, "exec", "--"]
        built = [ocltune, "exec", "--bests", build, "--"]
        for prefix in (stored, built):
            said = subprocess.run(
                [*prefix[:-1], "--verbose", "--", program, "64", "1"],
                capture_output=True,
                check=True,
            )
            assert b"200 of 200 launches" in said.stderr, said.stderr

        print("| A launch | ns | Added |\n|---|---|---|")
        launches = {
            "Plain": [program, "64", "20"],
            "No winner at this range": [*stored, program, "32", "20"],
            "Another work-group": [*stored, program, "64", "20"],
            "Another build": [*built, program, "64", "20"],
        }
        in_turns(launches, lambda command: float(run(command)), options.rounds)

        print("\n| A start, up to the first kernel object | ms | Added |\n|---|---|---|")
        layer = f"OPENCL_LAYERS={options.build / 'libocltune_layer.so'}"
        starts = {
            "Plain": [program, "64", "0"],
            "exec": [*stored, program, "64", "0"],
            "Environment variables": ["env", layer, f"OCLTUNE_BESTS={group}", program, "64", "0"],
        }
        in_turns(starts, elapsed_ms, options.rounds)


if __name__ == "__main__":
    main()
