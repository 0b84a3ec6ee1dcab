"""Runs scripts in the style of Kernel Tuner's OpenCL examples under both packages.

Caches are cold, and they must give the same configurations. Kernel Tuner then times the two
winners in turns. Run it with PYTHONPATH=build/python build/python-tests/bin/python.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

KERNELS = Path(__file__).parent / "kernels" / "scripts"
Call = dict[str, Any]

ADD = """
__kernel void add(__global float* c, __global const float* a, __global const float* b, int n) {
  int i = get_group_id(0) * block_size_x + get_local_id(0);
  if (i < n) c[i] = a[i] + b[i];
}"""
STENCIL = """
__kernel void smooth(__global float* out, __global float* in, int n) {
  int x = get_global_id(0), y = get_global_id(1), at = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
}"""
TILED = {
    "grid_div_x": ["block_size_x", "tile_size_x"],
    "grid_div_y": ["block_size_y", "tile_size_y"],
}


def random(*shape: int) -> Any:
    return np.random.default_rng(shape).random(shape, dtype=np.float32)


def call(name: str, source: Any, size: Any, arguments: list[Any], **parameters: list[int]) -> Call:
    kernel = {"kernel_name": name, "kernel_source": source, "problem_size": size}
    return kernel | {"arguments": arguments, "tune_params": parameters}


def vector_add(package: Any, n: int) -> Call:
    a, b = random(2, 8 * n * n)
    arguments = [np.zeros_like(a), a, b, np.int32(a.size)]
    return call("add", ADD, a.size, arguments, block_size_x=list(range(64, 1025, 96)))


def generated(package: Any, n: int) -> Call:
    def source(config: dict[str, int]) -> str:
        return ADD.replace("block_size_x", str(config["block_size_x"]))

    return vector_add(package, n) | {"kernel_source": source, "lang": "OpenCL"}


def stencil(package: Any, n: int) -> Call:
    image = random(2 * n, 2 * n)
    arguments = [np.zeros_like(image), image, np.int32(2 * n)]
    blocks = {"block_size_x": [32, 64, 96, 128], "block_size_y": [1, 2, 4, 8]}
    return call("smooth", STENCIL, image.shape, arguments, **blocks)


def convolution(package: Any, n: int) -> Call:
    arguments = [np.zeros((n, n), np.float32), random(n + 8, n + 8), random(9, 9), np.int32(n)]
    blocks = {"block_size_x": [16, 32], "block_size_y": [2, 8]}
    tiles = {"tile_size_x": [1, 4], "tile_size_y": [1, 4]}
    source = (KERNELS / "filter.cl").read_text()
    return call("tiled", source, (n, n), arguments, **blocks, **tiles) | TILED


def checked_convolution(package: Any, n: int) -> Call:
    script = convolution(package, n)
    source, arguments = script["kernel_source"], script["arguments"]
    block = {"block_size_x": 16, "block_size_y": 16}
    right = package.run_kernel("plain", source, (n, n), arguments, block, quiet=True)[0]
    return script | {"answer": [right, None, None, None]}


def separable(package: Any, n: int) -> Call:
    script = convolution(package, n)
    script["tune_params"] |= {"filter_width": [9], "filter_height": [1]}
    return script | {"restrictions": ["block_size_x * block_size_y >= 64"]}


def matmul(package: Any, n: int) -> Call:
    n //= 2
    a, b = random(2, n, n)
    arguments = [np.zeros_like(a), a, b, np.int32(n)]
    blocks = {"block_size_x": [4, 8, 16], "block_size_y": [1, 2, 4, 8]}
    tiles = {"tile_size_x": [1, 4], "tile_size_y": [2, 4]}
    return call("product", str(KERNELS / "product.cl"), (n, n), arguments, **blocks, **tiles) | {
        **TILED,
        "restrictions": ["block_size_x == block_size_y * tile_size_y"],
        "answer": [a @ b, None, None, None],
        "atol": 1e-3,
        "metrics": {"GFLOP/s": lambda row: 2e-6 * n**3 / row["time"]},
    }


def reduction(package: Any, n: int) -> Call:
    def verify(answer: list[Any], outputs: list[Any], atol: float) -> bool:
        return bool(np.isclose(answer[0], outputs[0].sum(), rtol=1e-3, atol=atol))

    x = random(8 * n * n)
    arguments = [np.zeros(256, np.float32), x, np.int32(x.size)]
    parameters = {"block_size_x": [32, 128], "run": [1, 4, 16], "num_blocks": [32, 256]}
    script = call(
        "partial_sums", str(KERNELS / "partial_sums.cl"), "num_blocks", arguments, **parameters
    )
    return script | {"grid_div_x": [], "answer": [x.sum(), None, None], "verify": verify}


SCRIPTS: dict[str, Callable[[Any, int], Call]] = {
    script.__name__: script
    for script in (
        vector_add,
        generated,
        stencil,
        convolution,
        checked_convolution,
        separable,
        matmul,
        reduction,
    )
}


def tune_under(package_name: str, name: str, n: int) -> None:
    package = importlib.import_module(package_name)
    script = SCRIPTS[name](package, n)
    start = time.perf_counter()
    rows, env = package.tune_kernel(**script, quiet=True)
    seconds = time.perf_counter() - start
    best, *timed = [
        [row[key] for key in script["tune_params"]]
        for row in [env["best_config"], *rows]
        if "__error__" not in row
    ]
    print(json.dumps({"seconds": seconds, "best": best, "configurations": sorted(timed)}))


def run_cold(package: str, name: str, n: int) -> Any:
    command = [sys.executable, __file__, name, f"--size={n}", f"--under={package}"]
    with tempfile.TemporaryDirectory() as folder:
        cold = os.environ | {"POCL_CACHE_DIR": folder, "XDG_CACHE_HOME": folder}
        return json.loads(
            subprocess.run(command, env=cold, check=True, stdout=subprocess.PIPE).stdout
        )


def time_ratios(name: str, n: int, ours: list[int], theirs: list[int]) -> list[float]:
    package = importlib.import_module("kernel_tuner")
    script = SCRIPTS[name](package, n)
    script.update(restrictions=None, answer=None, verify=None)

    def time_ms(config: list[int]) -> float:
        single = {key: [value] for key, value in zip(script["tune_params"], config, strict=True)}
        (row,), _ = package.tune_kernel(**script | {"tune_params": single}, quiet=True)
        return float(statistics.median(row["times"]))

    return sorted(time_ms(ours) / time_ms(theirs) for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(SCRIPTS))
    parser.add_argument("--size", type=int, default=1024, help="a multiple of 128")
    parser.add_argument("--under", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.under:
        tune_under(arguments.under, arguments.names[0], arguments.size)
        return
    print(
        "| Script | Configurations | Kernel Tuner, s | ocltune, s | Our winner's time over theirs |"
    )
    print("|---|---|---|---|---|")
    for name in arguments.names:
        theirs, ours = (run_cold(one, name, arguments.size) for one in ("kernel_tuner", "ocltune"))
        assert ours["configurations"] == theirs["configurations"], name
        verdict = "the same winner"
        if ours["best"] != theirs["best"]:
            low, _, middle, _, high = time_ratios(
                name, arguments.size, ours["best"], theirs["best"]
            )
            verdict = f"{middle:.2f} ({low:.2f} to {high:.2f})"
        cells = [
            name,
            len(ours["configurations"]),
            f"{theirs['seconds']:.1f}",
            f"{ours['seconds']:.1f}",
        ]
        print("|", " | ".join(map(str, [*cells, verdict])), "|", flush=True)


if __name__ == "__main__":
    main()
