"""Scores ocltune's search on a folder of recordings, beside Kernel Tuner's scores.

    python3 bench/search_quality.py RECORDINGS [--ocltune build/ocltune] [--repeats 20]

RECORDINGS holds KERNEL-DEVICE.csv or .csv.gz files and, optionally, kernel-tuner-scores.csv.
A score is the optimum's time over the best time found, averaged over the repeats.
"""

import argparse
import csv
import gzip
import itertools
import json
import math
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

PEER_SCORES = "kernel-tuner-scores.csv"
MILESTONES = (25, 50, 100, 200)
PRIOR_TRIALS = 100
TRANSFER_TRIALS = 20

# The mean score after 1, 2, 3... trials.
Curve = list[float]


def read_rows(file: Path) -> list[dict[str, str]]:
    with gzip.open(file, "rt") if file.suffix == ".gz" else file.open() as text:
        return list(csv.DictReader(text))


def is_valid(row: dict[str, str]) -> bool:
    return row.get("status", "ok") == "ok" and bool(row["time_ms"])


def mean_curve(curves: Iterable[Curve]) -> Curve:
    return [fmean(scores) for scores in zip(*curves, strict=True)]


class Recording:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.name = file.name.split(".csv")[0]
        self.kernel = self.name.split("-")[0]
        times = [float(row["time_ms"]) if is_valid(row) else math.inf for row in read_rows(file)]
        optimum = min(times)
        self.row_scores = [optimum / time for time in times]

    def curve(self, result: dict[str, Any], trials: int) -> Curve:
        """A run that exhausts a small recording keeps its last score."""
        runs = ([self.row_scores[row] for row in run["rows"]] for run in result["runs"])
        padded = (scores + [0.0] * (trials - len(scores)) for scores in runs)
        return mean_curve(list(itertools.accumulate(scores, max)) for scores in padded)


@dataclass
class Bench:
    ocltune: Path
    repeats: int
    seed: int
    scratch: Path

    def replay(self, file: Path, trials: int | str, *options: object) -> dict[str, Any]:
        command = [self.ocltune, "replay", file, "--json", "--budget", trials, *options]
        result: dict[str, Any] = json.loads(subprocess.check_output([str(w) for w in command]))
        return result

    def repeated(self, recording: Recording, trials: int, *options: object) -> dict[str, Any]:
        seeds = ("--repeats", self.repeats, "--seed", self.seed)
        return self.replay(recording.file, trials, *seeds, *options)

    def prior(self, recording: Recording, repeat: int, reverse: bool) -> Path:
        """A search's trials, with a seed of their own. Reversed, the slowest look fastest."""
        file = self.scratch / f"{recording.name}-{repeat}.csv"
        if not file.exists():
            seed = self.seed + self.repeats + repeat
            self.replay(recording.file, PRIOR_TRIALS, "--seed", seed, "--trials-out", file)
        if not reverse:
            return file
        rows = read_rows(file)
        for row in filter(is_valid, rows):
            row["time_ms"] = str(1 / float(row["time_ms"]))
        file = file.with_suffix(".reversed.csv")
        with file.open("w", newline="") as text:
            writer = csv.DictWriter(text, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return file

    def transfer(self, recording: Recording, others: list[Recording], reverse: bool) -> Curve:
        curves = []
        for repeat in range(self.repeats):
            priors = [self.prior(other, repeat, reverse) for other in others]
            options = ("--seed", self.seed + repeat, "--prior", *priors)
            curves.append(recording.curve(self.replay(recording.file, 50, *options), 50))
        return mean_curve(curves)


def print_row(label: str, cells: Iterable[float | str]) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells)
    print(f"{label:40}" + "".join(f"{text:>13}" for text in texts), flush=True)


def at(curve: Curve, milestones: Sequence[int] = MILESTONES) -> list[float]:
    return [curve[trials - 1] for trials in milestones]


def print_peer(file: Path, names: set[str]) -> None:
    by_strategy = defaultdict(list)
    for row in read_rows(file):
        if row["recording"] in names:
            by_strategy[row["strategy"]].append([float(row[f"at_{n}"]) for n in MILESTONES])
    means = [mean_curve(rows) for rows in by_strategy.values() if len(rows) == len(names)]
    if means:
        print_row("Kernel Tuner, its best strategy at each", map(max, zip(*means, strict=True)))


def print_scores(bench: Bench, recordings: list[Recording], peer: Path) -> dict[str, Curve]:
    last = MILESTONES[-1]
    print_row("Score after trials", [*map(str, MILESTONES), "CPU ms/trial"])
    curves, random = {}, []
    for recording in recordings:
        result = bench.repeated(recording, last)
        curves[recording.name] = recording.curve(result, last)
        random.append(recording.curve(bench.repeated(recording, last, "--strategy=random"), last))
        print_row(recording.name, [*at(curves[recording.name]), result["search_ms_per_trial"]])
    print_row("ocltune, mean", at(mean_curve(curves.values())))
    if peer.exists():
        print_peer(peer, set(curves))
    print_row("Random search", at(mean_curve(random)))
    return curves


def print_batches(bench: Bench, recordings: list[Recording], usual: Curve) -> None:
    last = MILESTONES[-1]
    by_sixteen = mean_curve(
        r.curve(bench.repeated(r, last, "--batch=16"), last) for r in recordings
    )
    print_row("ocltune, batches of 16", at(by_sixteen))
    ratios = []
    for trials in MILESTONES[:-1]:
        needed = sum(score < usual[trials - 1] for score in by_sixteen) + 1
        ratios.append(f"{'>' if needed > last else ''}{needed / trials:.2f}x")
    print_row("  its trials to match the usual batches", ratios)


def print_stopping(bench: Bench, recordings: list[Recording]) -> None:
    """Runs each search until it stops by itself, and again with twice those trials."""
    rows = []
    for recording, repeat in itertools.product(recordings, range(bench.repeats)):
        seed = ("--seed", bench.seed + repeat)
        stopped = bench.replay(recording.file, "auto", *seed)
        trials = len(stopped["runs"][0]["rows"])
        score = recording.curve(stopped, trials)[-1]
        longer = recording.curve(bench.replay(recording.file, 2 * trials, *seed), 2 * trials)[-1]
        rows.append([trials, score, longer > 1.01 * score, longer - score])
    print()
    print_row("With no budget", ["trials", "score", "gain 1 % in 2x", "mean gain"])
    print_row("ocltune, mean", mean_curve(rows))


def print_transfer(bench: Bench, recordings: list[Recording], alone: dict[str, Curve]) -> None:
    milestones = (TRANSFER_TRIALS, 50)
    print()
    kinds = ("alone", "priors", "reversed")
    print_row("With the kernel's other devices", [f"{k} {n}" for n in milestones for k in kinds])
    rows = []
    for recording in recordings:
        others = [r for r in recordings if r.kernel == recording.kernel and r is not recording]
        if others:
            informed = [bench.transfer(recording, others, reverse) for reverse in (False, True)]
            curves = [alone[recording.name], *informed]
            rows.append([curve[trials - 1] for trials in milestones for curve in curves])
            print_row(recording.name, rows[-1])
    print_row("ocltune, mean", mean_curve(rows))


def replay_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    return parser


def main() -> None:
    parser = replay_parser(__doc__)
    arguments = parser.parse_args()
    files = sorted([*arguments.recordings.glob("*.csv"), *arguments.recordings.glob("*.csv.gz")])
    recordings = [Recording(file) for file in files if file.name != PEER_SCORES]
    if not recordings:
        parser.error(f"{arguments.recordings} holds no .csv or .csv.gz recording")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.ocltune.resolve(), arguments.repeats, arguments.seed, Path(scratch))
        curves = print_scores(bench, recordings, arguments.recordings / PEER_SCORES)
        print_batches(bench, recordings, mean_curve(curves.values()))
        print_transfer(bench, recordings, curves)
        print_stopping(bench, recordings)


if __name__ == "__main__":
    main()
