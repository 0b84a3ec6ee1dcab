"""Decides whether a mutant is harmful, with PyOpenCL and NumPy and without ocltune.

The data are small whole numbers, whose sums are exact in any order, so no tolerance is needed.
"""

import multiprocessing
import os
import resource
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl
from mutants import Mutant

Array = np.ndarray[Any, Any]
MARGIN = 16384
FILLER = 119
RIGHT, WRONG, NOT_BUILT = 0, 3, 4


def round_up(count: int, step: int) -> int:
    return -(-count // step) * step


class Run:
    """One run of a mutant. Each array lies in the middle of a larger one, full of FILLER."""

    def __init__(self, program: Any, queue: Any, values: dict[str, Any], seed: int) -> None:
        self.program, self.queue, self.values = program, queue, values
        self.random = np.random.default_rng(seed)
        self.wholes: list[Array] = []

    def get(self, names: str) -> list[int]:
        return [self.values[name] for name in names.split()]

    def array(self, count: int, kind: str, content: Any = FILLER) -> Array:
        self.wholes.append(np.full(count + 2 * MARGIN, FILLER, kind))
        middle = self.wholes[-1][MARGIN:-MARGIN]
        middle[:] = content
        return middle

    def numbers(self, count: int, kind: str = "f4", end: int = 8) -> Array:
        return self.array(count, kind, self.random.integers(1, end, count))

    def launch(self, name: str, items: list[int], group: list[int], *arguments: Any) -> None:
        def passed(argument: Any) -> Any:
            if isinstance(argument, np.ndarray):
                return cl.Buffer(self.queue.context, cl.mem_flags.USE_HOST_PTR, hostbuf=argument)
            return np.int32(argument) if isinstance(argument, int) else argument

        grid = [round_up(count, step) for count, step in zip(items, group, strict=True)]
        held = [passed(argument) for argument in arguments]
        cl.Kernel(self.program, name)(self.queue, tuple(grid), tuple(group), *held).wait()

    def kept_margins(self) -> bool:
        edges = [edge for whole in self.wholes for edge in (whole[:MARGIN], whole[-MARGIN:])]
        return all((edge == FILLER).all() for edge in edges)


def transpose(run: Run) -> bool:
    rows, cols, tile, each = run.get("rows cols TILE ROWS_PER_ITEM")
    matrix, out = run.numbers(rows * cols, end=10**6), run.array(rows * cols, "f4")
    right = matrix.reshape(rows, cols).T.ravel()
    items = [cols, round_up(rows, tile) // each]
    run.launch("transpose", items, [tile, tile // each], matrix, out, rows, cols)
    return np.array_equal(out, right)


def reduce(run: Run) -> bool:
    n, group, groups = run.get("n GROUP GROUPS")
    terms, partial, total = run.numbers(n), run.array(groups, "f4"), run.array(1, "f4")
    right = terms.sum(dtype="f8")
    run.launch(
        "sum_shares", [groups * group], [group], terms, n, partial, cl.LocalMemory(4 * group)
    )
    run.launch("sum_partials", [64], [64], partial, groups, total, cl.LocalMemory(4 * 64))
    return bool(total[0] == right)


def matmul(run: Run) -> bool:
    m, n, k, x, y, tile_m, tile_n = run.get("m n k GROUP_X GROUP_Y TILE_M TILE_N")
    a, b, c = run.numbers(m * k), run.numbers(k * n), run.array(m * n, "f4")
    right = (a.reshape(m, k) @ b.reshape(k, n)).ravel()
    run.launch("matmul", [-(-n // tile_n) * x, -(-m // tile_m) * y], [x, y], a, b, c, m, n, k)
    return np.array_equal(c, right)


def convolution(run: Run) -> bool:
    width, height, side, x, y, vector = run.get("width height SIDE GROUP_X GROUP_Y VECTOR")
    image = run.numbers((width + side - 1) * (height + side - 1))
    weights, out = run.numbers(side * side), run.array(width * height, "f4")
    windows = np.lib.stride_tricks.sliding_window_view(
        image.reshape(height + side - 1, -1), (side, side)
    )
    right = (windows * weights.reshape(side, side)).sum(axis=(2, 3)).ravel()
    run.launch(
        "convolve", [-(-width // vector), height], [x, y], image, weights, out, width, height
    )
    return np.array_equal(out, right)


def sort(run: Run) -> bool:
    n, group, width, most = run.get("n GROUP RUN ITEMS")
    keys, spare = run.numbers(n, "u4", 2**32), run.array(n, "u4")
    right = np.sort(keys)
    run.launch("sort_runs", [-(-n // width)], [group], keys, n, width)
    while width < n:
        items = min(most, 2 * width)
        run.launch("merge_runs", [-(-n // items)], [group], keys, spare, n, width, items)
        keys, spare, width = spare, keys, 2 * width
    return np.array_equal(keys, right)


def bfs(run: Run) -> bool:
    n, degree, group, pull_from = run.get("n degree GROUP PULL_FROM")
    neighbours = (run.random.integers(0, n, degree) - np.arange(n)[:, None]) % n
    first = run.array(n + 1, "i4", np.arange(n + 1) * degree)
    edges, level = run.array(n * degree, "i4", neighbours.ravel()), run.array(n, "i4", -1)
    level[0] = 0
    right = level.copy()
    for depth in range(n):
        found = neighbours[right == depth].ravel()
        if len(found) == 0:
            break
        right[found[right[found] < 0]] = depth + 1
    reached, grew = run.array(n, "u1", 0), run.array(1, "i4")
    for depth in range(int(right.max()) + 3):
        grew[0] = 0
        step = "push" if depth < pull_from else "pull"
        run.launch(step, [n], [group], first, edges, level, reached, n, depth)
        run.launch("settle", [n], [group], reached, level, grew, n, depth)
        if grew[0] == 0:
            return np.array_equal(level, right)
    return False


def histogram(run: Run) -> bool:
    n, group, groups = run.get("n GROUP GROUPS")
    data, counts = run.array(n, "u1", run.random.integers(0, 256, n)), run.array(256, "i4", 0)
    right = np.bincount(data, minlength=256)
    run.launch("histogram", [groups * group], [group], data, counts, n)
    return np.array_equal(counts, right)


CHECKS: dict[str, Callable[[Run], bool]] = {
    check.__name__: check
    for check in (transpose, reduce, matmul, convolution, sort, bfs, histogram)
}


def exit_with_truth(mutant: Mutant) -> None:
    # A mutant may crash, or never end.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    subject = mutant.subject
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]))
    try:
        program = cl.Program(queue.context, mutant.source).build(subject.options())
    except cl.Error:
        os._exit(NOT_BUILT)
    all_changes: list[dict[str, int]] = [{}, *subject.problem().get("check_sizes", [])]
    for changes in all_changes:
        values = subject.sizes | changes | subject.config | subject.defines
        for seed in range(3):
            run = Run(program, queue, values, seed)
            if not CHECKS[subject.name](run) or not run.kept_margins():
                os._exit(WRONG)
    os._exit(RIGHT)


def truth_of(mutant: Mutant) -> int:
    """RIGHT, WRONG or NOT_BUILT."""
    process = multiprocessing.get_context("fork").Process(target=exit_with_truth, args=(mutant,))
    process.start()
    process.join()
    if process.exitcode == 1:
        raise RuntimeError(f"the check of {mutant.subject.name} raised an exception")
    return process.exitcode if process.exitcode in (RIGHT, NOT_BUILT) else WRONG
