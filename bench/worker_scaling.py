"""Replays recordings with 1 to 128 simulated workers, and finds when the mean score reaches 0.96.

    python3 bench/worker_scaling.py RECORDINGS [--ocltune build/ocltune] [--repeats 15]

A trial holds a worker for its recorded cost_ms. Recordings differ 50-fold in that, so the clock
counts each one's mean trial as 1. The score at a moment is the optimum's time over the best time
that has come back, averaged over all recordings and repeats. The clock leaves the coordinator out;
the last column is the share of the time that it would need for picking, at a mean trial of 1 s.
"""

import argparse
import functools
import json
import math
import subprocess
from pathlib import Path
from statistics import fmean

from search_quality import PEER_SCORES, Recording, read_rows

TARGET = 0.96

# A moment, and by how much a run's score rose then.
Gain = tuple[float, float]


@functools.cache
def scores_and_mean_cost_ms(file: Path) -> tuple[list[float], float]:
    return Recording(file).row_scores, fmean(float(row["cost_ms"]) for row in read_rows(file))


def replay(options: argparse.Namespace, file: Path, workers: int) -> tuple[list[Gain], float]:
    """The gains of all repeats, and the coordinator's CPU time for a pick."""
    line = [options.ocltune, "replay", file, "--json", "--slots", workers, "--seed", options.seed]
    line += ["--repeats", options.repeats, "--budget", 110 + 3 * workers]
    done = subprocess.run([str(word) for word in line], check=True, capture_output=True)
    result = json.loads(done.stdout)
    scores, mean_cost_ms = scores_and_mean_cost_ms(file)
    gains = []
    for run in result["runs"]:
        best = 0.0
        for finished_ms, row in sorted(zip(run["finished_ms"], run["rows"], strict=True)):
            if scores[row] > best:
                gains.append((finished_ms / mean_cost_ms, scores[row] - best))
                best = scores[row]
    return gains, result["search_ms_per_trial"]


def time_to_target(gains: list[Gain], runs: int) -> float:
    total = 0.0
    for moment, gain in sorted(gains):
        total += gain
        if total >= TARGET * runs:
            return moment
    return math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, nargs="+", default=[2**n for n in range(8)])
    options = parser.parse_args()
    files = [file for file in sorted(options.recordings.glob("*.csv*")) if file.name != PEER_SCORES]
    print(f"workers  time to {TARGET}  sooner  ms a pick  coordinator busy")
    alone = 0.0
    for workers in options.workers:
        replays = [replay(options, file, workers) for file in files]
        gains = [gain for found, _ in replays for gain in found]
        time = time_to_target(gains, len(files) * options.repeats)
        alone = time if workers == 1 else alone
        pick_ms = fmean(cost for _, cost in replays)
        sooner = f"{alone / time:.1f}x" if alone else ""
        print(
            f"{workers:>7}{time:>14.2f}{sooner:>8}{pick_ms:>11.2f}"
            f"{workers * pick_ms / 1000:>18.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
