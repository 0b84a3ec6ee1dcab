"""Scores the search for a Pareto front, beside Kernel Tuner's NSGA-II and NSGA-III.

    python3 bench/front_quality.py RECORDINGS [--ocltune build/ocltune] [--repeats 20]

The objectives are one kernel's times on two devices, for each such pair in RECORDINGS. A score is
the share of the true front's hypervolume of speeds that the trials cover, on average.
Kernel Tuner runs in its simulation mode, with its default settings.
"""

import csv
import itertools
import json
import random
import tempfile
import warnings
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np
from search_quality import (
    Bench,
    Curve,
    at,
    is_valid,
    mean_curve,
    print_row,
    read_rows,
    replay_parser,
)

MILESTONES = (25, 50, 100, 200)
PEER_TRIALS = 400
PEERS = ("nsga2", "nsga3")
OUTCOMES = ("status", "time_ms", "cost_ms")

Config = tuple[int, ...]


def hypervolume(speeds: list[tuple[float, float]]) -> float:
    volume = reached = 0.0
    for first, second in sorted(speeds, reverse=True):
        volume += first * max(0.0, second - reached)
        reached = max(reached, second)
    return volume


class Pair:
    """A configuration that fails on either device has no times."""

    def __init__(self, files: tuple[Path, Path]) -> None:
        first, second = (file.name.split(".csv")[0] for file in files)
        self.name = f"{first}, {second.split('-', 1)[1]}"
        tables = [read_rows(file) for file in files]
        self.parameters = [name for name in tables[0][0] if name not in OUTCOMES]
        others = {self.config(row): row for row in tables[1]}
        self.times: dict[Config, tuple[float, float] | None] = {}
        for row in tables[0]:
            other = others[self.config(row)]
            works = is_valid(row) and is_valid(other)
            times = (float(row["time_ms"]), float(other["time_ms"])) if works else None
            self.times[self.config(row)] = times
        self.whole = hypervolume([(1 / a, 1 / b) for a, b in filter(None, self.times.values())])

    def config(self, row: dict[str, Any]) -> Config:
        return tuple(int(row[name]) for name in self.parameters)

    def curve(self, tried: list[Config], trials: int) -> Curve:
        """A configuration that is tried again costs nothing. A run that ends keeps its score."""
        speeds: list[tuple[float, float]] = []
        scores = []
        for config in list(dict.fromkeys(tried))[:trials]:
            if times := self.times[config]:
                speeds.append((1 / times[0], 1 / times[1]))
            scores.append(hypervolume(speeds) / self.whole)
        return scores + scores[-1:] * (trials - len(scores))

    def ocltune(self, bench: Bench, strategy: str) -> Curve:
        file = bench.scratch / "pair.csv"
        with file.open("w", newline="") as text:
            writer = csv.writer(text)
            writer.writerow([*self.parameters, "status", "first_ms", "second_ms"])
            for config, times in self.times.items():
                writer.writerow([*config, "ok" if times else "launch_error", *(times or ("", ""))])
        options = ["--metrics=first_ms,second_ms", "--objective=first_ms", "--objective=second_ms"]
        options += [f"--repeats={bench.repeats}", f"--seed={bench.seed}", f"--strategy={strategy}"]
        runs = bench.replay(file, MILESTONES[-1], *options)["runs"]
        configs = list(self.times)
        tried = ([configs[row] for row in run["rows"]] for run in runs)
        return mean_curve(self.curve(run, MILESTONES[-1]) for run in tried)

    def write_cache(self, file: Path) -> dict[str, list[int]]:
        columns = zip(self.parameters, zip(*self.times, strict=True), strict=True)
        values = {name: sorted(set(column)) for name, column in columns}
        rows = {}
        for config, times in self.times.items():
            row: dict[str, Any] = dict(zip(self.parameters, config, strict=True))
            row |= dict.fromkeys(("compile_time", "verification_time", "benchmark_time"), 0)
            outcome: Any = {"time": times[0], "second": times[1]} if times else None
            rows[",".join(map(str, config))] = row | (
                outcome or {"__error__": "RuntimeFailedConfig"}
            )
        header = {"device_name": "pair", "kernel_name": "pair", "problem_size": 1}
        space = {"tune_params_keys": self.parameters, "tune_params": values}
        file.write_text(
            json.dumps(header | space | {"objective": ["time", "second"], "cache": rows})
        )
        return values

    def peers(self, bench: Bench, repeats: int) -> dict[str, Curve]:
        cache = bench.scratch / "cache.json"
        values = self.write_cache(cache)

        def is_recorded(row: dict[str, int]) -> bool:
            return self.config(row) in self.times

        def run(strategy: str, seed: int) -> Curve:
            random.seed(seed)
            np.random.seed(seed)
            rows, _ = kernel_tuner.tune_kernel(
                "pair",
                "kernel void pair() {}",
                1,
                [],
                values,
                lang="OpenCL",
                restrictions=is_recorded,
                objectives={"time": False, "second": False},
                strategy=strategy,
                strategy_options={"max_fevals": PEER_TRIALS},
                cache=str(cache),
                simulation_mode=True,
                quiet=True,
                seed=seed,
            )
            return self.curve([self.config(row) for row in rows], PEER_TRIALS)

        seeds = range(bench.seed, bench.seed + repeats)
        return {peer: mean_curve(run(peer, seed) for seed in seeds) for peer in PEERS}


def print_peer(name: str, theirs: Curve, ours: Curve) -> None:
    print_row(f"Kernel Tuner, {name}", at(theirs, MILESTONES))
    cells = []
    for trials in MILESTONES:
        needed = sum(score < ours[trials - 1] for score in theirs) + 1
        cells.append(f">{PEER_TRIALS}" if needed > PEER_TRIALS else str(needed))
    print_row("  its trials to match ocltune", cells)


def main() -> None:
    parser = replay_parser(__doc__)
    parser.add_argument("--peer-repeats", type=int, default=3, help="0 leaves Kernel Tuner out")
    arguments = parser.parse_args()
    files = sorted(arguments.recordings.glob("*-*.csv.gz"))
    pairs = [
        pair
        for _, kernel in itertools.groupby(files, lambda file: file.name.split("-")[0])
        for pair in itertools.combinations(kernel, 2)
    ]
    if not pairs:
        parser.error(f"{arguments.recordings} holds no two KERNEL-DEVICE.csv.gz of one kernel")
    warnings.simplefilter("ignore")
    ours, chance, peers = [], [], []
    print_row("Hypervolume after trials", map(str, MILESTONES))
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.ocltune.resolve(), arguments.repeats, arguments.seed, Path(scratch))
        for pair in map(Pair, pairs):
            ours.append(pair.ocltune(bench, "model"))
            chance.append(pair.ocltune(bench, "random"))
            print_row(pair.name, at(ours[-1], MILESTONES))
            if arguments.peer_repeats > 0:
                peers.append(pair.peers(bench, arguments.peer_repeats))
    print_row("ocltune, mean", at(mean_curve(ours), MILESTONES))
    print_row("Random search", at(mean_curve(chance), MILESTONES))
    for name in PEERS if peers else ():
        print_peer(name, mean_curve(curves[name] for curves in peers), mean_curve(ours))


if __name__ == "__main__":
    main()
