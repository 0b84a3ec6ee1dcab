"""Times `ocltune space` beside Kernel Tuner's Searchspace on the spaces of T1 files.

ocltune's time is the whole command, from start to exit. Kernel Tuner's is only the construction
of its Searchspace, without starting Python or importing. Rounds alternate; medians are printed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import TypedDict

from kernel_tuner.searchspace import Searchspace


class Problem(TypedDict):
    name: str
    parameters: dict[str, str]
    constraints: list[str]


def transcribe(t1_file: Path) -> Problem:
    space = json.loads(t1_file.read_text())["ConfigurationSpace"]
    return {
        "name": t1_file.name.split(".")[0],
        "parameters": {p["Name"]: p["Values"] for p in space["TuningParameters"]},
        "constraints": [condition["Expression"] for condition in space.get("Conditions", [])],
    }


def time_ocltune(program: Path, problem_file: Path) -> tuple[float, int]:
    start = time.perf_counter()
    output = subprocess.check_output([program.resolve(), "space", problem_file, "--json"])
    return time.perf_counter() - start, int(json.loads(output)["valid"])


def time_kernel_tuner(problem: Problem) -> tuple[float, int]:
    # A T1 file's values are Python, which Kernel Tuner's own reader also evaluates.
    parameters = {name: list(eval(values, {})) for name, values in problem["parameters"].items()}
    start = time.perf_counter()
    space = Searchspace(parameters, list(problem["constraints"]), max_threads=sys.maxsize)
    return time.perf_counter() - start, int(space.size)


def race(program: Path, t1_file: Path, rounds: int) -> None:
    ours_s, theirs_s = [], []
    problem = transcribe(t1_file)
    for _ in range(rounds):
        our_time_s, our_count = time_ocltune(program, t1_file)
        their_time_s, their_count = time_kernel_tuner(problem)
        if our_count != their_count:
            sys.exit(f"{problem['name']}: ocltune counts {our_count}, Kernel Tuner {their_count}")
        ours_s.append(our_time_s)
        theirs_s.append(their_time_s)
    ours_ms, theirs_ms = (1000 * statistics.median(times) for times in (ours_s, theirs_s))
    print(
        f"{problem['name']:<14}{our_count:>10,}{ours_ms:>12.1f}{theirs_ms:>17.1f}"
        f"{theirs_ms / ours_ms:>7.1f}x"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "t1_files", nargs="+", type=Path, help="trusted files: Python runs their values"
    )
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print(f"{'space':<14}{'valid':>10}{'ocltune ms':>12}{'Kernel Tuner ms':>17}{'ratio':>8}")
    for t1_file in arguments.t1_files:
        race(arguments.ocltune, t1_file, arguments.rounds)


if __name__ == "__main__":
    main()
