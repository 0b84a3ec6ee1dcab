"""Times each way in and out at a usual size and at ten times that, beside its peer.

The peer of `capture` and `exec` is the plain program, that of a tuning is its budget, and that of
`tune_kernel` and `run_kernel` is Kernel Tuner. Run it with PYTHONPATH=build/python.
"""

import argparse
import functools
import importlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from tuning_race import KERNELS, run_cold

ROOT = Path(__file__).resolve().parent.parent
OCLTUNE = str(ROOT / "build/ocltune")
AXPY = """
__kernel void axpy(__global float* y, __global const float* x, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = 2 * x[i] + 1;
}"""

# What was timed, its seconds, and those of its peer.
Row = tuple[str, float, float | None]


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return time.perf_counter() - start


def pipeline(**changes: int) -> list[object]:
    usual = {"kernels": 1, "statements": 8, "elements": 1 << 16, "sizes": 1, "passes": 4}
    return [ROOT / "build/bench/program_pipeline", *(usual | changes).values()]


def program(name: str, usual: int, scale: int, budget_s: int = 10) -> Iterator[Row]:
    command = pipeline(**{name: usual * scale})
    plain_s = min(seconds(*command) for _ in range(3))
    yield "capture", seconds(OCLTUNE, "capture", "-o", "tuned", "--", *command), plain_s
    yield "tune", seconds(OCLTUNE, "tune", "tuned", f"--budget={budget_s}s"), budget_s
    yield "exec", min(seconds(OCLTUNE, "exec", "--", *command) for _ in range(3)), plain_s


def long_kernel(scale: int) -> Iterator[Row]:
    command = pipeline(statements=40 * scale)
    seconds(OCLTUNE, "capture", "--no-rewrite", "-o", "plain", "--", *command)
    problem = next(Path("plain").glob("stage*.json"))
    yield "rewrite", seconds(OCLTUNE, "rewrite", problem, "-o", "rewritten"), None
    yield from program("statements", 40, scale)


def sweep(scale: int, budget_s: int = 20) -> Iterator[Row]:
    shapes = f"--sweep=n=range(40,{40 + 10 * 3 * scale},3)"
    problem = KERNELS / "wide_blur.json"
    yield "tune", seconds(OCLTUNE, "tune", problem, shapes, f"--budget={budget_s}s"), budget_s
    yield "export", seconds(OCLTUNE, "export", "-o", "bests.json"), None
    yield "check", seconds(OCLTUNE, "check", problem, "--bests", "bests.json"), None


def python_call(package: str, call: str, elements: int, values: int) -> float:
    """Runs in a process of its own. The space has up to 500 configurations for each of `values`."""
    module = importlib.import_module(package)
    x = np.random.default_rng(0).random(elements, dtype=np.float32)
    common = ("axpy", AXPY, elements, [np.zeros_like(x), x, np.int32(elements)])
    space = {
        "block_size_x": [16, 32, 64, 128, 256],
        "A": list(range(100)),
        "B": list(range(values)),
    }
    answer = [2 * x + 1, None, None]
    start = time.perf_counter()
    if call == "run_kernel":
        module.run_kernel(*common, {"block_size_x": 64}, lang="OpenCL", quiet=True)
    else:
        module.tune_kernel(
            *common,
            space,
            restrictions=lambda p: (p["A"] + p["B"]) % 3 > 0,
            answer=answer,
            strategy="random_sample",
            strategy_options={"max_fevals": 20},
            lang="OpenCL",
            quiet=True,
        )
    return time.perf_counter() - start


def beside_kernel_tuner(call: str, elements: int, values: int) -> Row:
    ours_s, peer_s = (
        run_cold([sys.executable, __file__, "--call", json.dumps([name, call, elements, values])])[
            0
        ]
        for name in ("ocltune", "kernel_tuner")
    )
    return call, ours_s, peer_s


def arrays(scale: int) -> Iterator[Row]:
    for call in ("run_kernel", "tune_kernel"):
        yield beside_kernel_tuner(call, scale << 22, 1)


def space(scale: int) -> Iterator[Row]:
    yield beside_kernel_tuner("tune_kernel", 1 << 16, 200 * scale)


CASES: dict[str, tuple[str, Callable[[int], Iterator[Row]]]] = {
    "data": ("buffers of 16 MiB", functools.partial(program, "elements", 1 << 22)),
    "kernels": ("5 kernels", functools.partial(program, "kernels", 5)),
    "launches": ("5,000 launches", functools.partial(program, "passes", 5000)),
    "sizes": ("30 ranges", functools.partial(program, "sizes", 30)),
    "statements": ("a kernel of 40 statements", long_kernel),
    "sweep": ("10 shapes", sweep),
    "arrays": ("arrays of 16 MiB", arrays),
    "space": ("100,000 configurations", space),
}


def measure(case: Callable[[int], Iterator[Row]], scale: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(OCLTUNE_STORE=f"{folder}/store.db", POCL_CACHE_DIR=f"{folder}/cache")
        rows = list(case(scale))
        os.chdir(ROOT)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--call", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.call:
        print(python_call(*arguments.call))
        return
    print("| Usual size | Step | Usual | Its peer | Ten times | Its peer |\n" + "|---" * 6 + "|")
    for name in arguments.cases:
        title, case = CASES[name]
        for usual, large in zip(measure(case, 1), measure(case, 10), strict=True):
            cells = ["" if s is None else f"{s:.3g} s" for s in (*usual[1:], *large[1:])]
            print(f"| {title} | `{usual[0]}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
