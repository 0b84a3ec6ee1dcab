"""How often a cold run names a winner within 5 % of the best.

The ranking comes from a long interleaved measurement through PyOpenCL, which shares no code
with ocltune. Half of its rounds run before the cold runs and half after.
"""

import argparse
import itertools
import json
import os
import random
import statistics
from collections.abc import Callable

import numpy as np
import pyopencl as cl
from tuning_race import GRID_DIVISORS, KERNELS, SMALL_SPACES, run_cold

Config = tuple[tuple[str, int], ...]


def timers(name: str, configs: list[dict[str, int]]) -> dict[Config, Callable[[], float]]:
    problem = json.loads((KERNELS / f"{name}.json").read_text())
    source = (KERNELS / problem["source"]).read_text()
    kernel_name = problem["launches"][0]["kernel"]
    n = problem["sizes"]["n"]
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    data = np.random.default_rng(0).random(n * n, dtype=np.float32)
    flags = cl.mem_flags.COPY_HOST_PTR
    buffers = [cl.Buffer(context, flags, hostbuf=data) for _ in problem["buffers"]]

    def timer(config: dict[str, int]) -> Callable[[], float]:
        options = [f"-D{key}={value}" for key, value in config.items() if key in source]
        kernel = cl.Kernel(cl.Program(context, source).build(options), kernel_name)
        local = (config["GROUP_X"], config["GROUP_Y"])
        covered = [int(np.prod([config[key] for key in keys])) for keys in GRID_DIVISORS[name]]
        whole = tuple(-(-n // each) * size for each, size in zip(covered, local, strict=True))

        def run() -> float:
            event = kernel(queue, whole, local, *buffers, np.int32(n))
            event.wait()
            return float(event.profile.end - event.profile.start) / 1e6

        run()
        return run

    return {tuple(sorted(config.items())): timer(config) for config in configs}


def all_configs(name: str) -> list[dict[str, int]]:
    parameters = json.loads((KERNELS / f"{name}.json").read_text())["parameters"]
    combinations = itertools.product(*parameters.values())
    return [dict(zip(parameters, values, strict=True)) for values in combinations]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", choices=SMALL_SPACES)
    parser.add_argument("--ocltune", default="build/ocltune")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=100)
    arguments = parser.parse_args()

    os.environ.setdefault("POCL_AFFINITY", "1")  # As ocltune does.
    runs = timers(arguments.kernel, all_configs(arguments.kernel))
    times: dict[Config, list[float]] = {config: [] for config in runs}

    def measure(rounds: int) -> None:
        for _ in range(rounds):
            for config in random.sample(list(runs), len(runs)):
                times[config].append(runs[config]())

    measure(arguments.rounds // 2)
    command = [arguments.ocltune, "tune", str(KERNELS / f"{arguments.kernel}.json"), "--json"]
    winners = [
        run_cold([*command, "--seed", str(seed)])[0]["best"]["config"]
        for seed in range(arguments.runs)
    ]
    measure(arguments.rounds // 2)

    medians = {config: statistics.median(samples) for config, samples in times.items()}
    best_ms = min(medians.values())
    slowdowns = [medians[tuple(sorted(winner.items()))] / best_ms for winner in winners]
    near = sum(ms <= 1.05 * best_ms for ms in medians.values())
    print(f"{near} of {len(medians)} configurations are within 5 % of the best, {best_ms:.3g} ms")
    for winner, slowdown in zip(winners, slowdowns, strict=True):
        print(f"  {slowdown:.3f}  {winner}")
    print(f"{sum(each <= 1.05 for each in slowdowns)} of {len(winners)} winners are within 5 %")


if __name__ == "__main__":
    main()
