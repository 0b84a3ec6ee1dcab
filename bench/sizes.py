"""Measures tuning for many sizes.

    python3 bench/sizes.py record FOLDER      # records the kernels of bench/kernels/sizes
    python3 bench/sizes.py score FOLDER...    # replays every recording in the folders
    python3 bench/sizes.py look-up            # times `best` and the library with 1,000 tuned sizes

A score is each shape's fastest time over the time of the configuration that the rule gives it.
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from search_quality import read_rows

KERNELS = Path(__file__).resolve().parent / "kernels"
EXTENTS = (2, 6, 24, 100, 400, 2048, 16384, 100_000)
SHAPES = [(r, c) for r in EXTENTS for c in EXTENTS if 30_000 <= r * c <= 850_000]
TUNED_SIZES = 1000


def run(ocltune: Path, *arguments: object) -> str:
    command = [str(word) for word in (ocltune, *arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def record(ocltune: Path, folder: Path, scratch: Path) -> None:
    shapes = scratch / "shapes.csv"
    shapes.write_text("rows,cols\n" + "".join(f"{rows},{cols}\n" for rows, cols in SHAPES))
    folder.mkdir(parents=True, exist_ok=True)
    for problem in sorted((KERNELS / "sizes").glob("*.json")):
        options = ["--strategy=exhaustive", "--keep=1", "--no-sanitize", "--json"]
        options += ["--shapes", str(shapes), "--store", str(scratch / "store.db")]
        result = json.loads(run(ocltune, "tune", problem, *options))
        # A trial that was cut short has run too, and is at least ten times behind.
        rows: list[dict[str, Any]] = [
            trial["config"] | trial["sizes"] | {"time_ms": trial["time_ms"] or trial["bound_ms"]}
            for trial in result["trials"]
            if trial["status"] in ("ok", "too_slow")
        ]
        with (folder / f"{problem.stem}.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)


def score(ocltune: Path, folders: list[Path], budget: int, repeats: int) -> None:
    print(f"{'recording':<24}{'all shapes':>12}{'withheld':>10}{'cases':>7}")
    for file in (file for folder in folders for file in sorted(folder.glob("*.csv*"))):
        # Parameters are in capitals.
        sizes = [name for name in read_rows(file)[0] if name.islower() and name != "time_ms"]
        replay = ["replay", file, "--json", "--sizes", ",".join(sizes)]
        replay += ["--budget", budget, "--repeats", repeats]
        whole = json.loads(run(ocltune, *replay))
        withheld = json.loads(run(ocltune, *replay, "--withhold", 1 / 3))["withheld_score"]
        cases = statistics.fmean(len(repeat["rule"]) for repeat in whole["runs"])
        print(f"{file.name:<24}{whole['score']:>12.3f}{withheld:>10.3f}{cases:>7.1f}")


def time_look_up(ocltune: Path, scratch: Path) -> None:
    """The entries of a small sweep are repeated at other sizes, as tuning them all is slow."""
    problem, bests = KERNELS / "stencil.json", scratch / "bests.json"
    store = ["--store", str(scratch / "store.db")]
    run(ocltune, "tune", problem, "--sweep=n=64,512", "--budget=16", *store)
    run(ocltune, "export", problem, "-o", bests, *store)
    content = json.loads(bests.read_text())
    device = content["problems"][0]["devices"][0]
    tuned = device["bests"]
    device["bests"] = [
        tuned[index % len(tuned)]
        | {"sizes": {"n": n}, "serves": {"n": {"from": n, "below": n + 7}}}
        for index, n in enumerate(range(1000, 1000 + 7 * TUNED_SIZES, 7))
    ]
    bests.write_text(json.dumps(content))
    run(ocltune, "import", bests, *store)
    for label, source in (("the store", store), ("a file", ["--bests", str(bests)])):
        for place, size in (("a tuned size", "n=4500"), ("another size", "n=4503")):
            times_ms = []
            for _ in range(7):
                start = time.perf_counter()
                run(ocltune, "best", problem, "--size", size, *source)
                times_ms.append(1000 * (time.perf_counter() - start))
            print(f"best, from {label}, at {place}: {statistics.median(times_ms):.0f} ms")
    library = ocltune.parent / "bench" / "look_up_speed"
    print(run(library, bests, "stencil", KERNELS / "stencil.cl", "n=4503"), end="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=["record", "score", "look-up"])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--budget", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=10)
    options = parser.parse_args()
    if options.task != "look-up" and not options.folders:
        parser.error("name a folder")
    with tempfile.TemporaryDirectory() as scratch:
        if options.task == "record":
            record(options.ocltune, options.folders[0], Path(scratch))
        elif options.task == "score":
            score(options.ocltune, options.folders, options.budget, options.repeats)
        else:
            time_look_up(options.ocltune, Path(scratch))


if __name__ == "__main__":
    main()
