"""Wall time until a tuner has measured a configuration within 5 % of the best, with cold caches.

The truth comes first: every configuration is measured once, and the fastest are then timed again
in interleaved rounds through PyOpenCL, which shares no code with ocltune. Each tuner is stopped at
its first trial among those within 5 %, so neither has to recognise it. ocltune's time includes the
start of its process, but not its finals. Kernel Tuner's leaves out Python's start and imports.
"""

import argparse
import json
import os
import random
import signal
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from tuning_race import KERNELS, cold_environment, kernel_tuner_call, run_cold

LARGE_SPACES = ["gemm", "wide_blur", "potential"]
# Of its ten strategies, this is the best on the recordings at up to 100 trials.
PEER_STRATEGY = "simulated_annealing"
NEAR = 1.05
# The first measurements are short, and can be this far off.
WITHIN_REACH = 1.3
ROUNDS = 40

Config = dict[str, int]


def retime(name: str, configs: list[Config]) -> list[float]:
    os.environ.setdefault("POCL_AFFINITY", "1")  # As ocltune does.
    from winner_stability import timers

    runs = list(timers(name, configs).values())
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(ROUNDS):
        for index in random.sample(range(len(runs)), len(runs)):
            times[index].append(runs[index]())
    return [statistics.median(samples) for samples in times]


def find_truth(ocltune: str, name: str) -> dict[str, Any]:
    problem = str(KERNELS / f"{name}.json")
    command = [ocltune, "tune", problem, "--strategy", "exhaustive", "--no-sanitize", "--json"]
    trials = run_cold(command)[0]["trials"]
    timed = sorted((t for t in trials if t["status"] == "ok"), key=lambda t: t["time_ms"])
    reach_ms = WITHIN_REACH * timed[0]["time_ms"]
    close = [trial["config"] for trial in timed if trial["time_ms"] <= reach_ms]
    times = run_cold([sys.executable, __file__, name, "--retime", json.dumps(close)])[0]
    near = [config for config, ms in zip(close, times, strict=True) if ms <= NEAR * min(times)]
    return {"count": len(trials), "close": len(close), "best_ms": min(times), "near": near}


def kernel_tuner_side(name: str, near: list[Config], seed: int, limit_s: float) -> None:
    import numpy as np

    tune_kernel = kernel_tuner_call(name)
    random.seed(seed)
    np.random.seed(seed)
    trials = 0
    start = time.perf_counter()

    def watch(row: dict[str, Any]) -> int:
        nonlocal trials
        trials += 1
        seconds = time.perf_counter() - start
        if seconds < limit_s and any(config.items() <= row.items() for config in near):
            print(json.dumps([seconds, trials]))
            sys.exit()
        return 0

    # Annealing ends by itself once it has cooled down. A user would then start it again.
    while (left_s := limit_s - (time.perf_counter() - start)) > 0:
        options = {"time_limit": left_s}
        tune_kernel(strategy=PEER_STRATEGY, strategy_options=options, metrics={"watch": watch})
    print(json.dumps([limit_s, trials]))


def stored_configs(store: Path) -> list[Config]:
    try:
        with closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True, timeout=0)) as database:
            rows = database.execute("SELECT config FROM trials").fetchall()
    except sqlite3.OperationalError:  # It is being written, or has yet to be made.
        return []
    return [json.loads(config) for (config,) in rows]


def ocltune_side(ocltune: str, name: str, near: list[Config], seed: int, limit_s: float) -> Any:
    # The budget is longer than the limit, so that the finals take nothing from the search.
    command = [ocltune, "tune", str(KERNELS / f"{name}.json"), "--budget", f"{2 * limit_s}s"]
    with tempfile.TemporaryDirectory() as folder:
        environment = cold_environment(folder)
        start = time.perf_counter()
        tuner = subprocess.Popen(
            [*command, "--seed", str(seed)],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        configs: list[Config] = []
        while (seconds := time.perf_counter() - start) < limit_s:
            if any(config in near for config in configs):
                break
            if tuner.poll() is not None:
                sys.exit(f"ocltune ended early, with status {tuner.returncode}: {command}")
            time.sleep(0.04)
            configs = stored_configs(Path(environment["OCLTUNE_STORE"])) or configs
        tuner.send_signal(signal.SIGINT)
        tuner.wait()
    return min(seconds, limit_s), len(configs)


def compare(arguments: argparse.Namespace, name: str) -> float:
    saved = arguments.truth / f"{name}.json"
    if not saved.exists():
        saved.write_text(json.dumps(find_truth(arguments.ocltune, name)))
    truth = json.loads(saved.read_text())
    near, limit_s = truth["near"], arguments.limit
    print(
        f"{name}: {len(near)} of {truth['count']} configurations are within 5 % of the best, "
        f"{truth['best_ms']:.3g} ms ({truth['close']} came close, and were timed again)",
        flush=True,
    )
    peer = [sys.executable, __file__, name, "--limit", str(limit_s), "--peer"]
    runs: dict[str, list[Any]] = {"Kernel Tuner": [], "ocltune": []}
    for seed in range(arguments.seeds):
        runs["Kernel Tuner"].append(run_cold([*peer, json.dumps([near, seed])])[0])
        runs["ocltune"].append(ocltune_side(arguments.ocltune, name, near, seed, limit_s))
    medians = {}
    for tuner, results in runs.items():
        medians[tuner] = statistics.median(seconds for seconds, _ in results)
        each = [f"{'over ' * (s >= limit_s)}{s:.1f} s ({trials} trials)" for s, trials in results]
        print(f"  {tuner}: {', '.join(each)}")
    ratio: float = medians["Kernel Tuner"] / medians["ocltune"]
    cut = [tuner for tuner, seconds in medians.items() if seconds >= limit_s]
    remark = "".join(f"; {tuner}'s median was cut at the limit" for tuner in cut)
    print(f"  {ratio:.1f} times sooner, by the medians{remark}", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spaces", nargs="*", default=LARGE_SPACES)
    parser.add_argument("--ocltune", default="build/ocltune")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--limit", type=float, default=120, help="seconds, for each run of a tuner")
    parser.add_argument(
        "--truth",
        type=Path,
        default=Path("build/time-to-best"),
        help="a folder that keeps this machine's truth for later runs",
    )
    parser.add_argument("--peer", type=json.loads, help=argparse.SUPPRESS)
    parser.add_argument("--retime", type=json.loads, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.retime:
        print(json.dumps(retime(arguments.spaces[0], arguments.retime)))
    elif arguments.peer:
        near, seed = arguments.peer
        kernel_tuner_side(arguments.spaces[0], near, seed, arguments.limit)
    else:
        arguments.truth.mkdir(parents=True, exist_ok=True)
        ratios = [compare(arguments, name) for name in arguments.spaces]
        print(f"Geometric mean: {statistics.geometric_mean(ratios):.1f} times sooner")


if __name__ == "__main__":
    main()
