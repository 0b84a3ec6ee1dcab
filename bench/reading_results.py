"""Times how fast ocltune reads Kernel Tuner's caches and T4 results, beside Python.

ocltune's time is a whole `replay` of one trial, from start to exit. Python's is only the reading:
Kernel Tuner's read_cache for a plain cache, and else the json module. Each file is also timed
unpacked, and with ten times the entries. Rounds alternate; medians are printed.
"""

import argparse
import gzip
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from kernel_tuner.util import read_cache


def read_bytes(file: Path) -> bytes:
    return gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()


def tenfold(text: bytes) -> bytes:
    """Adds a parameter with ten values."""
    data = json.loads(text)
    if "cache" not in data:
        data["results"] = [
            result | {"configuration": result["configuration"] | {"copy": copy}}
            for copy in range(10)
            for result in data["results"]
        ]
        return json.dumps(data).encode()
    data["tune_params_keys"].append("copy")
    data["tune_params"]["copy"] = list(range(10))
    data["cache"] = {
        f"{key},{copy}": entry | {"copy": copy}
        for copy in range(10)
        for key, entry in data["cache"].items()
    }
    return json.dumps(data).encode()


def race(program: Path, file: Path, is_plain_cache: bool, rounds: int) -> None:
    command = [program.resolve(), "replay", file, "--budget=1", "--repeats=1", "--strategy=random"]
    ours_s, theirs_s = [], []
    for _ in range(rounds):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
        ours_s.append(time.perf_counter() - start)
        start = time.perf_counter()
        data = read_cache(file, False) if is_plain_cache else json.loads(read_bytes(file))
        theirs_s.append(time.perf_counter() - start)
        del data
    ours_ms, theirs_ms = (1000 * statistics.median(times) for times in (ours_s, theirs_s))
    print(
        f"{file.name:<40}{file.stat().st_size / 1e6:>7.1f}{ours_ms:>12.1f}{theirs_ms:>11.1f}"
        f"{theirs_ms / ours_ms:>7.1f}x",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="gzipped caches or T4 results")
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    print(f"{'file':<40}{'MB':>7}{'ocltune ms':>12}{'Python ms':>11}{'ratio':>8}")
    for file in arguments.files:
        text = read_bytes(file)
        race(arguments.ocltune, file, False, arguments.rounds)
        with tempfile.TemporaryDirectory() as folder:
            for name, content in ((file.stem, text), (f"10x-{file.stem}", tenfold(text))):
                plain = Path(folder) / name
                plain.write_bytes(content)
                race(arguments.ocltune, plain, b'"tune_params_keys"' in text, arguments.rounds)


if __name__ == "__main__":
    main()
