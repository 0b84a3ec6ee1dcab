"""Tunes each example from an empty store, and prints what tuning gained over its default.

The two times come from ocltune's finals, which run the winner and the default in turns.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
NAMES = ["reduce", "sort", "bfs", "convolution", "matmul"]


def table_row(name: str, ocltune: Path, options: list[str]) -> str:
    problem = EXAMPLES / name / f"{name}.json"
    with tempfile.TemporaryDirectory() as folder:
        command = [str(ocltune), "tune", str(problem), "--json", f"--store={folder}/store.db"]
        start = time.perf_counter()
        output = subprocess.run(command + options, check=True, stdout=subprocess.PIPE).stdout
        seconds = time.perf_counter() - start
    result = json.loads(output)
    speedup = result["speedup"]
    gain = "no interval"
    if speedup:
        gain = f"{speedup['value']:.2f} ({speedup['low']:.2f} to {speedup['high']:.2f})"
    failed = sum(trial["status"] not in ("ok", "too_slow") for trial in result["trials"])
    cells = [
        name,
        f"{result['default']['time_ms']:.3g}",
        f"{result['best']['time_ms']:.3g}",
        gain,
        f"{len(result['trials'])} ({failed})",
        f"{seconds:.0f}",
        " ".join(f"{key}={value}" for key, value in result["best"]["config"].items()),
    ]
    return "| " + " | ".join(cells) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NAMES, help="folders under examples/")
    parser.add_argument("--ocltune", type=Path, default=EXAMPLES.parent / "build" / "ocltune")
    parser.add_argument("--budget", default="12s")
    parser.add_argument("--device", default="")
    arguments = parser.parse_args()
    options = ["--budget", arguments.budget, "--device", arguments.device]
    print("| Example | Default, ms | Tuned, ms | Speedup | Trials (failed) | Seconds | Winner |")
    print("|---|---|---|---|---|---|---|")
    for name in arguments.names:
        print(table_row(name, arguments.ocltune, options), flush=True)


if __name__ == "__main__":
    main()
