"""Times ocltune beside Kernel Tuner over the same configurations, with cold caches.

Both verify every configuration. ocltune's figure is its whole process, finalists included;
Kernel Tuner's is the tune_kernel call alone, without Python's start and imports.
"""

import argparse
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

KERNELS = Path(__file__).parent / "kernels"
GRID_DIVISORS = {
    "stencil": (["GROUP_X", "TILE"], ["GROUP_Y"]),
    "transpose": (["GROUP_X"], ["GROUP_X"]),
    "product": (["GROUP_X", "TILE"], ["GROUP_Y"]),
    "blur": (["GROUP_X", "TILE"], ["GROUP_Y"]),
    "wide_blur": (["GROUP_X", "TILE"], ["GROUP_Y"]),
    "gemm": (["GROUP_X", "WIDTH"], ["GROUP_Y", "ROWS"]),
    "potential": (["GROUP_X", "TILE"], ["GROUP_Y", "ROWS"]),
}
SMALL_SPACES = ["stencil", "transpose", "product", "blur"]


def cold_environment(folder: str) -> dict[str, str]:
    return os.environ | {
        "POCL_CACHE_DIR": f"{folder}/pocl",
        "XDG_CACHE_HOME": folder,
        "OCLTUNE_STORE": f"{folder}/store.db",
    }


def run_cold(command: list[str]) -> tuple[Any, float]:
    """The JSON that the command prints, and the seconds that it took."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        done = subprocess.run(
            command, env=cold_environment(folder), check=True, capture_output=True, text=True
        )
        return json.loads(done.stdout), time.perf_counter() - start


def right_answer(kernel: str, inputs: list[Any]) -> Any:
    first = inputs[0]
    if kernel == "stencil":
        edged = np.pad(first, 1, mode="edge")
        around = edged[1:-1, :-2] + edged[1:-1, 2:] + edged[:-2, 1:-1] + edged[2:, 1:-1]
        return np.float32(0.2) * (first + around)
    if kernel == "blur":
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(first, 2, "edge"), (5, 5))
        return windows.mean(axis=(2, 3))
    if kernel == "potential":
        rows, columns = np.indices(first.shape, dtype=np.float32) / len(first)
        return sum(
            charge / np.sqrt((columns - x) ** 2 + (rows - y) ** 2 + (1 + z) ** 2)
            for x, y, z, charge in first.reshape(-1, 4)[:32]
        )
    return first.T.copy() if kernel == "transpose" else first @ inputs[1]


def kernel_tuner_call(name: str) -> Callable[..., Any]:
    """tune_kernel with the problem's arguments, ready to be timed."""
    import kernel_tuner

    problem = json.loads((KERNELS / f"{name}.json").read_text())
    kernel = problem["launches"][0]["kernel"]
    n = problem["sizes"]["n"]
    random = np.random.default_rng(0)
    inputs = [random.random((n, n), dtype=np.float32) for _ in list(problem["buffers"])[1:]]
    answer = right_answer(kernel, inputs)
    return functools.partial(
        kernel_tuner.tune_kernel,
        kernel,
        (KERNELS / problem["source"]).read_text(),
        (n, n),
        [np.zeros_like(answer), *inputs, np.int32(n)],
        problem["parameters"],
        block_size_names=["GROUP_X", "GROUP_Y"],
        grid_div_x=GRID_DIVISORS[name][0],
        grid_div_y=GRID_DIVISORS[name][1],
        answer=[answer, *[None] * (len(inputs) + 1)],
        atol=1e-2 if len(inputs) == 2 else 1e-5,
        lang="OpenCL",
        quiet=True,
    )


def kernel_tuner_side(name: str) -> None:
    tune_kernel = kernel_tuner_call(name)
    start = time.perf_counter()
    results, _ = tune_kernel()
    print(json.dumps({"seconds": time.perf_counter() - start, "configurations": len(results)}))


def race(ocltune: str, name: str) -> float:
    peer, peer_process_s = run_cold([sys.executable, __file__, "--peer", name])
    problem = str(KERNELS / f"{name}.json")
    ours, ours_s = run_cold([ocltune, "tune", problem, "--strategy", "exhaustive", "--json"])
    assert len(ours["trials"]) == peer["configurations"]
    spent = ours["time_spent"]
    stages = ", ".join(f"{key[:-3]} {ms / 1000:.1f}" for key, ms in spent["workers"].items())
    ratio: float = ours_s / peer["seconds"]
    print(
        f"{name}: {peer['configurations']} configurations, best {ours['best']['time_ms']:.3g} ms\n"
        f"  Kernel Tuner {peer['seconds']:.1f} s (whole process {peer_process_s:.1f} s), "
        f"ocltune {ours_s:.1f} s, ratio {ratio:.2f}\n"
        f"  finals {spent['finals_ms'] / 1000:.1f} s; workers' seconds: {stages}",
        flush=True,
    )
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=SMALL_SPACES)
    parser.add_argument("--ocltune", default="build/ocltune")
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.peer:
        kernel_tuner_side(arguments.peer)
        return
    for name in arguments.kernels:
        ratios = [race(arguments.ocltune, name) for _ in range(arguments.repeats)]
        if len(ratios) > 1:
            print(f"{name}: median ratio {statistics.median(ratios):.2f}")


if __name__ == "__main__":
    main()
