#!/usr/bin/env python3
"""Tries ocltune on one device, prints what it measured, and writes the device's file for results/.

It probes, tunes `mi`, CLBlast and the examples, compares with the host, and runs the fault problem.
It also tries a sweep, the metrics, a front, a deployment, a program tuned without an edit, the
Python package, and tuning during an application's first calls.
It needs only a build and Python's standard library, and PyOpenCL for the last two of its features.
The exit status is 1 if any step went wrong.
"""

import argparse
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ["transpose", "reduce", "sort", "bfs", "convolution", "matmul"]
MI_SHAPES = [(42, 1010), (3629, 171), (1470, 832)]
# Of the whole time. The rest is for the probe, the comparisons, the faults and overruns.
MI_SHARE, GEMM_SHARE, EXAMPLE_SHARE = 0.04, 0.2, 0.03

FAULT_STATUSES = {
    0: {"ok"},
    1: {"ok"},
    2: {"compile_error"},
    3: {"crash", "bad_write"},
    4: {"timeout"},
    5: {"wrong_result"},
    6: {"wrong_result"},
    7: {"bad_write"},
    8: {"bad_write"},
    9: {"launch_error", "compile_error", "crash"},
    10: {"wrong_result"},
    11: {"bad_write"},
    12: {"wrong_result"},
}
# A wild write and an endless loop, which only a CPU is sure to survive.
UNSAFE_MODES = {3, 4}


class StepError(Exception):
    pass


def example(name: str) -> Path:
    return ROOT / "examples" / name / f"{name}.json"


class Suite:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.shipped_store = folder / "shipped.db"
        self.device: dict[str, Any] = {}

    def output(self, *command: str | Path) -> str:
        environment = os.environ | {"OCLTUNE_STORE": str(self.folder / "other.db")}
        done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
        if done.returncode != 0:
            raise StepError(" ".join((done.stdout + done.stderr).splitlines()[-3:]))
        return done.stdout

    def budget(self, share: float) -> str:
        return f"--budget={share * self.options.minutes * 60:.1f}s"

    def call(self, *arguments: str | Path, shipped: bool = False) -> Any:
        store = self.shipped_store if shipped else self.folder / "other.db"
        command = [self.options.ocltune, *arguments, f"--store={store}", "--json"]
        if arguments[0] not in ("import", "export"):
            command += ["--device", self.options.device]
        return json.loads(self.output(*command))

    def probe(self) -> str:
        result = self.call("probe")
        self.device, limits = result["device"], result["limits"]
        return (
            f"{self.device['name']}, driver {self.device['driver']}: "
            f"{limits['float_gflops']:,.0f} GFLOP/s, {limits['global_read_gbs']:,.0f} GB/s"
        )

    def tune(self, problem: str | Path, share: float, *sizes: str) -> str:
        budget = self.budget(share)
        result = self.call("tune", problem, *sizes, budget, shipped=isinstance(problem, str))
        statuses = Counter(trial["status"] for trial in result["trials"])
        # These problems are sound, so such a status is a fault of theirs or of the driver.
        if statuses.keys() & {"wrong_result", "bad_write", "crash"}:
            bad = next(t for t in result["trials"] if t["status"] not in ("ok", "too_slow"))
            raise StepError(f"{dict(statuses)}; the first failure: {bad}")
        speedup = result["speedup"]
        gain = "no interval"
        if speedup:
            gain = f"{speedup['value']:.2f}x ({speedup['low']:.2f} to {speedup['high']:.2f})"
        return (
            f"{result['default']['time_ms']:.3g} to {result['best']['time_ms']:.3g} ms, "
            f"{gain}; " + ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        )

    def compare(self, *sizes: str) -> str:
        host, device = self.call("compare", "mi", *sizes, "--budget=1", shipped=True)["rows"]
        if device["failure"]:
            raise StepError(device["failure"])
        return (
            f"{device['speedup']:,.0f}x the plain loop's {host['compute_ms']:.3g} ms, "
            f"{host['total_ms'] / device['total_ms']:,.1f}x with preparation and transfers; "
            f"error {device['max_abs_error']:.1e}"
        )

    def faults(self) -> str:
        skipped = set() if self.device["type"] == "cpu" else UNSAFE_MODES
        problem = json.loads((ROOT / "examples/faults/faults.json").read_text())
        problem["source"] = str(ROOT / "examples/faults" / problem["source"])
        problem["parameters"]["MODE"] = sorted(FAULT_STATUSES.keys() - skipped)
        file = self.folder / "faults.json"
        file.write_text(json.dumps(problem))
        result = self.call("tune", file, "--strategy=exhaustive")
        found = {trial["config"]["MODE"]: trial["status"] for trial in result["trials"]}
        missed = {
            mode: found.get(mode)
            for mode in problem["parameters"]["MODE"]
            if found.get(mode) not in FAULT_STATUSES[mode]
        }
        if missed or result["best"]["config"]["MODE"] != 1:
            raise StepError(f"unexpected statuses {missed}; winner {result['best']['config']}")
        return f"{len(found)} modes, each with its status; the sound fast one wins"

    def sweep(self) -> str:
        sizes = ["--sweep=m=8,128,1024", "--sweep=n=64,1024"]
        sweep = self.call("tune", example("matmul"), *sizes, self.budget(2 * EXAMPLE_SHARE))[
            "sweep"
        ]
        return f"{len(sweep['rule'])} cases; {sweep['speedup']:.2f}x over the shapes"

    def energy(self) -> str:
        try:
            metrics = self.call("run", example("matmul"), "--metrics=energy_j,power_w")["metrics"]
        except StepError as error:
            # Many machines have no meter that a user may read, which is no fault of ocltune's.
            return f"Not measured: {error}"
        return f"{metrics['power_w']:.0f} W, {metrics['energy_j']:.3g} J a run"

    def front(self) -> str:
        objectives = ["--objective=time_ms", "--objective=error", "--require=error < 1e-3"]
        result = self.call("tune", example("precision"), *objectives, self.budget(EXAMPLE_SHARE))
        return f"{len(result['front']['members'])} members, of time against error"

    def cold(self) -> str:
        folder = Path(shutil.copytree(example("transpose").parent, self.folder / "cold"))
        file = folder / "transpose.json"
        warm_ms = self.call("run", file)["time_ms"]
        file.write_text(file.read_text().replace('"name":', '"cache": "cold", "name":', 1))
        return f"{warm_ms:.3g} ms warm, {self.call('run', file)['time_ms']:.3g} ms cold"

    def enqueue(self) -> str:
        bests = self.folder / "bests.json"
        self.call("export", example("sort"), "-o", bests)
        program = self.options.ocltune.parent / "examples/deploy_c/any_example"
        source = example("sort").with_suffix(".cl")
        return "; ".join(self.output(program, bests, "sort", source, "130", "5003").splitlines())

    def program(self) -> str:
        build = f"--build={self.options.ocltune.parent}"
        seconds = f"--seconds={round(EXAMPLE_SHARE * self.options.minutes * 60) + 1}"
        script = [sys.executable, str(ROOT / "bench/rewrite.py"), "textbook"]
        return self.output(*script, "potential", "covariance", build, seconds).splitlines()[-1]

    def with_pyopencl(self, script: str, *arguments: str | Path) -> str:
        """PyOpenCL takes the device that PYOPENCL_CTX names."""
        if importlib.util.find_spec("pyopencl") is None:
            return "Not tried: PyOpenCL is missing"
        package = f"PYTHONPATH={self.options.ocltune.resolve().parent / 'python'}"
        command = [package, sys.executable, str(ROOT / script)]
        return self.output("env", "-C", self.folder, *command, *arguments) or "Right"

    def python(self) -> str:
        return self.with_pyopencl("examples/python/saxpy.py")

    def online(self) -> str:
        """With another name in the file of bests, the device is one that was never tuned."""
        own = self.folder / "second.json"
        self.call("export", example("matmul"), "-o", own)
        bests = json.loads(own.read_text())
        for device in bests["problems"][0]["devices"]:
            device["name"] = device["vendor"] = "Another"
        (self.folder / "first.json").write_text(json.dumps(bests))
        output = self.with_pyopencl("bench/unseen_device.py", "--application", self.folder)
        return "; ".join(output.splitlines()[-4:])

    def export(self) -> str:
        words = re.findall(r"[a-z0-9]+", self.device["name"].lower())
        file: Path = self.options.output or ROOT / "results" / f"{'-'.join(words)}.json"
        if file.exists():
            self.call("import", file, shipped=True)
        return f"{self.call('export', '-o', file, shipped=True)['bests']} bests in {file.name}"

    def steps(self) -> dict[str, Callable[[], str]]:
        steps: dict[str, Callable[[], str]] = {"probe": self.probe}
        for sequences, columns in MI_SHAPES:
            name = f"mi {sequences} x {columns}"
            sizes = f"--size=sequences={sequences},columns={columns}"
            steps[f"tune {name}"] = partial(self.tune, "mi", MI_SHARE, sizes)
            steps[f"compare {name}"] = partial(self.compare, sizes)
        steps["tune SGEMM"] = self.gemm
        steps["tune SGEMV"] = partial(self.tune, "clblast-gemv", EXAMPLE_SHARE, "--size=m=2048")
        for name in EXAMPLES:
            steps[f"tune {name}"] = partial(self.tune, example(name), EXAMPLE_SHARE)
        features = [self.sweep, self.energy, self.front, self.cold, self.enqueue, self.program]
        steps |= {step.__name__: step for step in [*features, self.python, self.online]}
        return steps | {"faults": self.faults, "export": self.export}

    def gemm(self) -> str:
        # On a GPU a smaller product takes hardly longer than the call.
        side = 1024 if self.device["type"] == "cpu" else 4096
        sizes = f"--size=m={side},n={side},k={side}"
        return f"{side}: {self.tune('clblast-gemm', GEMM_SHARE, sizes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="", help="as for ocltune tune")
    parser.add_argument("--minutes", type=float, default=8, help="the budgets scale with it")
    parser.add_argument("--skip", default="^$", help="a regular expression for steps to leave out")
    parser.add_argument("-o", "--output", type=Path, help="default: results/DEVICE.json")
    parser.add_argument("--ocltune", type=Path, default=ROOT / "build/ocltune")
    options = parser.parse_args()
    failed = False
    begin = time.monotonic()
    print("| Step | Seconds | Result |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, step in Suite(options, Path(folder)).steps().items():
            if name != "probe" and re.search(options.skip, name):
                continue
            start = time.monotonic()
            try:
                outcome = step()
            except (StepError, KeyError) as error:
                outcome, failed = f"**Failed:** {error}", True
            print(f"| {name} | {time.monotonic() - start:.0f} | {outcome} |", flush=True)
            if name == "probe" and failed:
                break
    print(f"| All | {time.monotonic() - begin:.0f} | |")
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
