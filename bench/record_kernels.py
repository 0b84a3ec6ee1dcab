"""Records samples of five hand-tiled kernels on a device, for bench/preferences to learn from.

    python3 bench/record_kernels.py FOLDER LABEL [--device NAME] [--size N] [--trials N]

The files are FOLDER/KERNEL-LABEL.csv. LABEL is `pocl`, `intel`, or the name of a GPU.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent / "kernels/tiled.cl"
KERNELS = ["transpose", "stencil", "filter", "distances", "potential"]


def problem(kernel: str, size: int) -> dict[str, Any]:
    # A size that 3 divides also shows what odd work-groups and tiles cost.
    odd = size % 3 == 0
    return {
        "name": kernel,
        "source": str(SOURCE),
        "sizes": {"n": size},
        "parameters": {
            "GROUP_X": sorted([1, 4, 16, 32, 64, 256] + odd * [48, 96]),
            "GROUP_Y": [1, 4, 16],
            "TILE_X": sorted([1, 2, 4, 8, 16, 32] + odd * [3]),
            "TILE_Y": sorted([1, 2, 4, 8] + odd * [3, 6]),
        },
        "constraints": [
            "TILE_X * TILE_Y <= 128",
            "GROUP_X * GROUP_Y <= device.max_work_group_size",
            "n % (GROUP_X * TILE_X) == 0",
        ],
        "default": {"GROUP_X": 16, "GROUP_Y": 4, "TILE_X": 1, "TILE_Y": 1},
        "buffers": {
            "out": {"type": "float", "count": "n * n", "output": True},
            "in": {"type": "float", "count": "n * (n + 8)", "fill": "random"},
        },
        "launches": [
            {
                "kernel": kernel,
                "args": ["out", "in", {"int": "n"}],
                "global": ["n // TILE_X", "n // TILE_Y"],
                "local": ["GROUP_X", "GROUP_Y"],
            }
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("label")
    parser.add_argument("--device", default="")
    parser.add_argument("--size", type=int, default=512)
    parser.add_argument("--trials", type=int, default=50)
    parser.add_argument("--ocltune", type=Path, default=Path("build/ocltune"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        for kernel in KERNELS:
            file = Path(scratch, f"{kernel}.json")
            file.write_text(json.dumps(problem(kernel, arguments.size)))
            common = [
                str(file),
                f"--store={scratch}/store.db",
                "--no-check",
                "--device",
                arguments.device,
            ]
            search = ["--strategy=random", f"--budget={arguments.trials}"]
            output = arguments.folder / f"{kernel}-{arguments.label}.csv"
            for words in (
                ["tune", *common, *search, f"--seed={KERNELS.index(kernel)}"],
                ["export", *common, "--trials", "-o", str(output)],
            ):
                subprocess.run([arguments.ocltune, *words], check=True)


if __name__ == "__main__":
    main()
