"""What Python adds: to a tuning, over the command, and to a launch, over PyOpenCL's own.

Both tunings are whole processes with cold caches, so Python's includes its start and its imports.
Run it with PYTHONPATH=build/python build/python-tests/bin/python.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

import ocltune

ROOT = Path(__file__).resolve().parent.parent
SCALE = """
__kernel void scale(__global float* y, __global const float* x, float factor) {
  y[get_global_id(0)] = factor * x[get_global_id(0)];
}"""


def cold_seconds(command: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        cold = {"POCL_CACHE_DIR": folder, "OCLTUNE_STORE": f"{folder}/store.db"}
        start = time.perf_counter()
        subprocess.run(command, env=os.environ | cold, check=True, capture_output=True)
        return time.perf_counter() - start


def compare_tunings(problem: str, budget: int, repeats: int) -> None:
    program = str(Path(ocltune.__file__).parent / "bin" / "ocltune")
    # Random search measures the same configurations on both sides.
    command = [program, "tune", problem, f"--budget={budget}", "--strategy=random"]
    script = f"import ocltune; ocltune.tune({problem!r}, budget={budget}, strategy='random')"
    pairs = [
        (cold_seconds(command), cold_seconds([sys.executable, "-c", script]))
        for _ in range(repeats)
    ]
    command_s, python_s = map(statistics.median, zip(*pairs, strict=True))
    print(f"Tuning: the command {command_s:.2f} s, Python {python_s:.2f} s")
    print(f"Python over the command: {python_s / command_s:.2f}")


def compare_launches(rounds: int) -> None:
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    data = np.ones(64, np.float32)
    problem = ocltune.Problem(
        "scale",
        source=SCALE,
        parameters={"GROUP": [64]},
        buffers={"y": ocltune.output(expect=2 * data), "x": data},
        launches=ocltune.launch("scale", ["y", "x", np.float32(2)], 64, "GROUP"),
    )
    with tempfile.TemporaryDirectory() as folder:
        ocltune.tune(problem, store=f"{folder}/store.db", progress=False).export(f"{folder}/b.json")
        plan = ocltune.load(f"{folder}/b.json").plan(SCALE, queue.device)
    kernel = cl.Program(queue.context, SCALE).build().scale
    # This is the quickest way that PyOpenCL has to pass a scalar.
    kernel.set_scalar_arg_dtypes([None, None, np.float32])
    x, y = cl_array.to_device(queue, data), cl_array.to_device(queue, data)
    x_buffer, y_buffer = x.data, y.data
    launches: dict[str, Callable[[], object]] = {
        "PyOpenCL": lambda: kernel(queue, (64,), (64,), y_buffer, x_buffer, 2.0),
        "a plan with buffers": lambda: plan(queue, y=y_buffer, x=x_buffer),
        "a plan with arrays": lambda: plan(queue, y=y, x=x),
    }
    times_us: dict[str, list[float]] = {name: [] for name in launches}
    for _ in range(rounds):
        # On a CPU, the driver's threads take the cores in a rhythm that a fixed order would follow.
        for name, launch in random.sample(list(launches.items()), len(launches)):
            start = time.perf_counter()
            for _ in range(100):
                launch()
            times_us[name].append(1e4 * (time.perf_counter() - start))
            queue.finish()
    print(
        "Launch:",
        ", ".join(f"{key} {statistics.median(us):.1f} µs" for key, us in times_us.items()),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problem", default=str(ROOT / "examples/transpose/transpose.json"))
    parser.add_argument("--budget", type=int, default=24)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=200)
    arguments = parser.parse_args()
    compare_launches(arguments.rounds)
    compare_tunings(arguments.problem, arguments.budget, arguments.repeats)


if __name__ == "__main__":
    main()
