"""Measures how well a model of trials at small sizes predicts those at a larger one.

    python3 bench/prediction_sizes.py examples/transpose/transpose.json \\
        --small rows=512,cols=512 rows=1024,cols=1024 --large rows=2048,cols=2048

The same seed gives the same random configurations at each size. Run it on an idle machine.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from prediction import Row, run_json, score_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem")
    parser.add_argument("--small", nargs="+", required=True, metavar="NAME=N,...")
    parser.add_argument("--large", required=True, metavar="NAME=N,...")
    parser.add_argument("--budget", default="16", help="trials at each size")
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def measure(sizes: str, store: str) -> list[Row]:
            tune = ["tune", arguments.problem, "--goal", "model", "--strategy", "random"]
            options = ["--budget", arguments.budget, "--size", sizes, "--store", folder / store]
            trials = run_json(arguments.ocltune, *tune, *options)["trials"]
            columns = dict(size.split("=") for size in sizes.split(","))
            return [
                trial["config"] | columns | {"time_ms": trial["time_ms"]}
                for trial in trials
                if trial["status"] == "ok"
            ]

        for sizes in arguments.small:
            measure(sizes, "small.db")
        tests = measure(arguments.large, "large.db")
        again = measure(arguments.large, "again.db")
        source = [arguments.problem, "--store", folder / "small.db"]
        score = score_model(arguments.ocltune, source, tests, folder)
    repeated = {str(row | {"time_ms": ""}): float(row["time_ms"]) for row in again}
    noise = fmean(
        abs(repeated[key] / float(row["time_ms"]) - 1)
        for row in tests
        if (key := str(row | {"time_ms": ""})) in repeated
    )
    print(f"{len(tests)} configurations: error {score.error:.1%}, coverage {score.coverage:.0%}")
    print(f"Measuring them again differs by {noise:.1%}")


if __name__ == "__main__":
    main()
