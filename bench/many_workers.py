"""Times whole `ocltune tune` commands on a program that sleeps, with one worker and with many.

    python3 bench/many_workers.py [--ocltune build/ocltune] [--workers 16] [--launcher env]

The program has 4,096 configurations, which take 0.25 to 2 s. As a `benchmark` it prints how long
it took, so the finalists are raced; as a `simulator` it prints the same figure every time.
With --instant it does not sleep, which shows how many trials a second the coordinator can take.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PROGRAMS = {
    "benchmark": "begin=$EPOCHREALTIME; sleep $1e-3; end=$EPOCHREALTIME;"
    " echo $(( ${end//[.,]} - ${begin//[.,]} ))e-3",
    "simulator": "sleep $1e-3; echo $1",
    "instant": "echo $1",
}
PROBLEM = {
    "parameters": {name: "range(8)" for name in "ABCD"},
    "default": {name: 3 for name in "ABCD"},
    "defines": {
        "MS": "min(2000, 250 + 25 * (A - 5) ** 2 + 20 * (B - C) ** 2 + 12 * (D - 1) ** 2"
        " + 15 * ((A * 7 + B * 3 + C * D) % 11))"
    },
}


def tune(options: argparse.Namespace, program: str, workers: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "sleeper.json")
        command = ["bash", "-c", PROGRAMS[program], "sleeper", "{MS}"]
        problem.write_text(json.dumps(PROBLEM | {"command": command}))
        line = [options.ocltune, "tune", problem, "--json", "--store", Path(folder, "store.db")]
        line += ["--budget", options.budget, "--workers", workers, "--seed", options.seed]
        line += ["--launcher", options.launcher] if options.launcher else []
        begin = time.monotonic()
        done = subprocess.run([str(word) for word in line], check=True, capture_output=True)
        result: dict[str, Any] = json.loads(done.stdout)
        return result | {"seconds": time.monotonic() - begin}


def describe(program: str, workers: int, result: dict[str, Any]) -> str:
    trials = len(result["trials"])
    return (
        f"{program:<10}{workers:>4} workers {result['seconds']:>7.1f} s"
        f" (finals {result['time_spent']['finals_ms'] / 1000:.1f} s)"
        f" {trials / result['seconds']:>6.1f} trials/s, best {result['best']['time_ms']:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--workers", type=int, default=16)
    parser.add_argument("--budget", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--launcher")
    parser.add_argument("--instant", action="store_true")
    options = parser.parse_args()
    if options.instant:
        print(describe("instant", options.workers, tune(options, "instant", options.workers)))
        return
    programs = ("benchmark", "simulator")
    many = [tune(options, program, options.workers) for program in programs]
    # One worker leaves the machine idle, so these two can wait side by side.
    with ThreadPoolExecutor() as threads:
        one = list(threads.map(lambda program: tune(options, program, 1), programs))
    for program, alone, together in zip(programs, one, many, strict=True):
        print(describe(program, 1, alone))
        print(describe(program, options.workers, together))
        print(f"{program:<10}{alone['seconds'] / together['seconds']:.1f}x sooner")


if __name__ == "__main__":
    main()
