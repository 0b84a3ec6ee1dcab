"""Tunes an example on one OpenCL runtime, and lets an application finish the job on another.

The application's plans then take turns: the look-up's, the one after its first calls, and that of a
whole tuning on the second runtime. A score is the last one's time over a plan's.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROBLEM = Path(__file__).resolve().parent.parent / "examples" / "matmul" / "matmul.json"


def application(folder: Path, side: int) -> None:
    import numpy as np
    import pyopencl as cl
    import pyopencl.array

    import ocltune

    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, side, side)).astype(np.float32)
    inputs = {"a": cl.array.to_device(queue, a), "b": cl.array.to_device(queue, b)}
    c = cl.array.empty_like(inputs["a"])

    def plan(file: str, tune: bool = False) -> ocltune.Plan:
        bests = ocltune.load(folder / file, tune=tune, cache=folder / "cache" if tune else None)
        return bests.plan(PROBLEM.with_suffix(".cl"), queue.device, m=side, n=side, k=side)

    def call_ms(called: ocltune.Plan) -> float:
        start = time.perf_counter()
        called(queue, **inputs, c=c).wait()
        return 1e3 * (time.perf_counter() - start)

    print(queue.device.platform.name, queue.device.name)
    online = plan("first.json", tune=True)
    for call in range(1, 14):
        c.set(np.zeros_like(a))
        time_ms = call_ms(online)
        np.testing.assert_allclose(c.get(), a @ b, atol=1e-3)
        print(f"call {call:2} took {time_ms:6.1f} ms and was right: {online.tuning.description}")
    plans = {"look-up": plan("first.json"), "online": online, "tuned here": plan("second.json")}
    rounds = [[call_ms(each) for each in plans.values()] for _ in range(100)]
    medians = np.median(rounds, axis=0)
    for name, time_ms in zip(plans, medians, strict=True):
        print(f"{name:10} {time_ms:7.3f} ms  score {medians[-1] / time_ms:.2f}")
    print(f"{online.tuning.speedup:.1f} times as fast as the default")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "second", nargs="*", metavar="NAME=VALUE", help="selects the second runtime"
    )
    parser.add_argument("--ocltune", default="build/ocltune")
    parser.add_argument("--budget", default="100", help="for each of the two tunings")
    parser.add_argument("--side", type=int, default=512)
    parser.add_argument("--application", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.application:
        return application(options.application, options.side)
    second = dict(item.split("=", 1) for item in options.second)
    sizes = ",".join(f"{name}={options.side}" for name in "mnk")
    with tempfile.TemporaryDirectory() as folder:
        for name, changes in (("first", {}), ("second", second)):
            environment = os.environ | changes | {"OCLTUNE_STORE": f"{folder}/{name}.db"}
            for command in (
                ["tune", str(PROBLEM), "--size", sizes, "--budget", options.budget],
                ["export", "-o", f"{folder}/{name}.json"],
            ):
                subprocess.run([options.ocltune, *command], env=environment, check=True)
        again = [sys.executable, __file__, "--application", folder, "--side", str(options.side)]
        subprocess.run(again, env=os.environ | second, check=True)


if __name__ == "__main__":
    main()
