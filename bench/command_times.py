"""Times every command that reads the store, on a small store and on one of a million trials.

Each store is one real tuning of two examples, multiplied: the transposition at other sizes, other
problems, and further designs for the GPU design example, with made-up times.
"""

import argparse
import json
import math
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
TRANSPOSE = [str(ROOT / "examples/transpose/transpose.json"), "--size=rows=256", "--size=cols=256"]
DESIGN = ROOT / "examples/gpu_design/gpu_design.json"
TRIALS_A_TUNING = 100


class Scale(NamedTuple):
    other_sizes: int
    other_tunings: int
    designs: int


SCALES = {"1,000 trials": Scale(4, 4, 200), "A million": Scale(1000, 8500, 50_000)}


def text(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), sort_keys=True)


def add_trials(store: sqlite3.Connection, study: int, rows: Iterator[tuple[Any, float]]) -> None:
    store.executemany(
        "INSERT OR IGNORE INTO trials (study, config, status, time_ms, cost_ms, metrics, detail,"
        " failed_sizes, verified) VALUES (?, ?, 'ok', ?, 100, '{}', '', 'null', 0)",
        ((study, text(config), time_ms) for config, time_ms in rows),
    )


def add_tuning(store: sqlite3.Connection, name: str, number: int) -> None:
    (seed,) = store.execute("SELECT entry FROM bests WHERE name = 'transpose' LIMIT 1").fetchone()
    entry = json.loads(seed)
    entry["plan"] |= {"name": name, "sizes": {"rows": 300 + number, "cols": 512}}
    key = f"{name} {number}"
    store.execute("INSERT INTO bests VALUES (?, ?, ?)", (key, name, json.dumps(entry)))
    study = store.execute(
        "INSERT INTO studies (key, name, version, sizes, device)"
        " SELECT ?, ?, version, ?, device FROM studies WHERE id = 1",
        (key, name, text(entry["plan"]["sizes"])),
    ).lastrowid
    configs = (
        {"TILE": 8 << (i // 10), "ROWS_PER_ITEM": 1 << (i % 5), "STAGED": i // 5 % 2}
        for i in range(TRIALS_A_TUNING)
    )
    add_trials(store, study or 0, ((config, 1 + random.random()) for config in configs))


def designs(count: int) -> Iterator[tuple[dict[str, int], float]]:
    parameters = json.loads(re.sub(r"(?m)^\s*//.*", "", DESIGN.read_text()))["parameters"]
    for _ in range(count):
        config = {name: random.choice(values) for name, values in parameters.items()}
        config["SMS"] = random.choice(parameters["SMS"][:3])
        yield config, 1e4 + sum(math.log2(value) ** 2 for value in config.values())


def grow(file: Path, scale: Scale) -> None:
    random.seed(1)
    with sqlite3.connect(file) as store:
        for number in range(scale.other_sizes):
            add_tuning(store, "transpose", number)
        for number in range(scale.other_tunings):
            add_tuning(store, f"problem{number % 100}", number)
        add_trials(store, 2, designs(scale.designs))
    store.close()


def commands(folder: Path) -> dict[str, list[str]]:
    design, bests = str(DESIGN), str(folder / "bests.json")
    return {
        "--help": ["--help"],
        "devices": ["devices"],
        "best, a tuned size": ["best", *TRANSPOSE],
        "best, another size": ["best", TRANSPOSE[0]],
        "best, listing all": ["best"],
        "space": ["space", *TRANSPOSE],
        "check": ["check", *TRANSPOSE],
        "tune, a new size, 8 trials": ["tune", *TRANSPOSE[:2], "--size=cols=128", "--budget=8"],
        "export PROBLEM": ["export", TRANSPOSE[0], "-o", bests],
        "export, all": ["export", "-o", bests],
        "import, all": ["import", bests],
        "export --trials, the designs": ["export", design, "--trials", "-o", f"{folder}/t.csv"],
        "tune, resuming the designs": ["tune", design, "--budget=1"],
        "fit, the designs": ["fit", design, "-o", f"{folder}/model"],
        "explain, the designs": ["explain", design],
        "report, the designs": ["report", design, "-o", f"{folder}/report.html"],
    }


def run_ms(ocltune: Path, arguments: list[str], store: Path) -> float:
    start = time.perf_counter()
    command = ["env", f"OCLTUNE_STORE={store}", str(ocltune), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return 1000 * (time.perf_counter() - start)


def median_ms(ocltune: Path, arguments: list[str], store: Path) -> float:
    times = [run_ms(ocltune, arguments, store)]
    while arguments[0] != "tune" and len(times) < 5 and sum(times) < 1000:
        times.append(run_ms(ocltune, arguments, store))
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ocltune", type=Path, default=ROOT / "build/ocltune")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the stores between runs")
    parser.add_argument("--only", default="", help="a regular expression for the rows")
    arguments = parser.parse_args()
    table: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for scale in SCALES.values():
            kept = (arguments.keep or folder) / f"{scale.designs}.db"
            if not kept.exists():
                run_ms(arguments.ocltune, ["tune", *TRANSPOSE, "--budget=34"], kept)
                run_ms(arguments.ocltune, ["tune", str(DESIGN), "--budget=4"], kept)
                grow(kept, scale)
            store = Path(shutil.copy(kept, folder / "store.db"))
            for name, command in commands(folder).items():
                if re.search(arguments.only, name):
                    time_ms = median_ms(arguments.ocltune, command, store)
                    table.setdefault(name, []).append(f"{time_ms:,.0f}")
    print(f"| Command, in ms | {' | '.join(SCALES)} |\n|---|---|---|")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
