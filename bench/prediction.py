"""Measures `ocltune fit` and `predict` on recordings: error, coverage, and the time to fit.

Each model learns from random rows, failed ones included, and predicts other `ok` rows.
With --forest, scikit-learn's random forest gets the same rows.
"""

import argparse
import csv
import io
import json
import math
import os
import random
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from search_quality import is_valid, read_rows

Row = dict[str, str]
NOT_PARAMETERS = ("status", "time_ms", "cost_ms")


@dataclass
class Score:
    error: float
    coverage: float
    fit_cpu_s: float
    fit_peak_mib: float


def write_rows(file: Path, rows: list[Row]) -> None:
    with file.open("w", newline="") as text:
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def run_json(*command: str | Path) -> Any:
    return json.loads(subprocess.check_output([*command, "--json"]))


def score_model(program: Path, source: list[str | Path], tests: list[Row], folder: Path) -> Score:
    """`source` is what `fit` learns from. `tests` have the true `time_ms`."""
    model, points = folder / "model", folder / "points.csv"
    fit = subprocess.Popen([program, "fit", *source, "-o", model], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(fit.pid, 0)
    if status != 0:
        raise SystemExit("ocltune fit failed")
    write_rows(points, tests)
    output = subprocess.check_output([program, "predict", model, points], text=True)
    names = ("time_ms", "predicted_ms", "low_ms", "high_ms")
    rows = [[float(row[name]) for name in names] for row in csv.DictReader(io.StringIO(output))]
    return Score(
        fmean(abs(predicted / true - 1) for true, predicted, _, _ in rows),
        fmean(low <= true <= high for true, _, low, high in rows),
        usage.ru_utime + usage.ru_stime,
        usage.ru_maxrss / 1024,
    )


def forest_error(training: list[Row], tests: list[Row]) -> float:
    from sklearn.ensemble import RandomForestRegressor

    def table(rows: list[Row]) -> list[list[float]]:
        return [[float(row[name]) for name in row if name not in NOT_PARAMETERS] for row in rows]

    valid = list(filter(is_valid, training))
    logs = [math.log(float(row["time_ms"])) for row in valid]
    predicted = RandomForestRegressor(random_state=0).fit(table(valid), logs).predict(table(tests))
    pairs = zip(predicted, tests, strict=True)
    return fmean(abs(math.exp(log) / float(row["time_ms"]) - 1) for log, row in pairs)


def print_line(name: str, scores: list[Score], forest: list[float]) -> None:
    print(
        f"{name:<26}{fmean(score.error for score in scores):>8.1%}"
        f"{fmean(score.coverage for score in scores):>10.1%}"
        f"{max(score.fit_cpu_s for score in scores):>16.2f}"
        + (f"{fmean(forest):>9.1%}" if forest else ""),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--rows", type=int, default=200)
    parser.add_argument("--test-rows", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--forest", action="store_true")
    arguments = parser.parse_args()
    header = f"{'recording':<26}{'error':>8}{'coverage':>10}{'most fit CPU s':>16}"
    print(header + (f"{'forest':>9}" if arguments.forest else ""))
    scores: list[Score] = []
    forest: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder) / "sample.csv"
        for file in arguments.recordings:
            rows = read_rows(file)
            for seed in range(arguments.repeats):
                random.Random(seed).shuffle(rows)
                training = rows[: arguments.rows]
                tests = list(filter(is_valid, rows[arguments.rows :]))[: arguments.test_rows]
                write_rows(sample, training)
                scores.append(score_model(arguments.ocltune, [sample], tests, Path(folder)))
                if arguments.forest:
                    forest.append(forest_error(training, tests))
            last = slice(-arguments.repeats, None)
            print_line(file.name.split(".")[0], scores[last], forest[last])
    print_line("all", scores, forest)


if __name__ == "__main__":
    main()
