"""ocltune's own tuning call."""

import numbers
import operator
import os
import shlex
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from . import _core
from ._arrays import PathName
from ._functions import Functions
from ._progress import ProgressLine
from ._runs import PROGRAM, Run
from .problem import Problem, compile_problem
from .result import Result


def tune(
    problem: Problem | PathName,
    *,
    budget: int | str | None = None,
    sizes: Mapping[str, float] | None = None,
    sweep: Mapping[str, Iterable[float]] | None = None,
    shapes: Iterable[Mapping[str, float]] | None = None,
    keep: int | None = None,
    device: int | str | None = None,
    strategy: Literal["model", "random", "exhaustive"] = "model",
    objective: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    metrics: str | Sequence[str] | None = None,
    portable: bool = False,
    input: PathName | None = None,
    store: PathName | None = None,
    seed: int = 0,
    batch: int | None = None,
    workers: int | None = None,
    timeout: float | None = None,
    build_timeout: float | None = None,
    retry_failed: bool = False,
    sanitize: bool = True,
    no_check: bool = False,
    launcher: str | Sequence[str] | None = None,
    worker_program: PathName | None = None,
    progress: bool = True,
) -> Result:
    """Tunes a `Problem`, a problem file or a built-in problem, and stores what it measures.

    The options are those of `ocltune tune`. `budget` is a number of trials or a time such as "90s",
    and the timeouts are in seconds. After Ctrl-C, the same call resumes.

    `sweep` gives values for some sizes, and `shapes` lists sets of sizes, each with an optional
    "weight". Either makes one tuning serve them all, with at most `keep` configurations.
    """
    _require_range("workers", workers, 1, 256)
    _require_range("batch", batch, 1, 2**31)
    _require_range("keep", keep, 1, 2**31)
    _require_range("seed", seed, 0, 2**63)
    for name, seconds in (("timeout", timeout), ("build_timeout", build_timeout)):
        if seconds is not None and not seconds > 0:
            raise _core.Error(f"{name}: give a positive number of seconds")
    if worker_program is not None and launcher is None:
        raise _core.Error("worker_program needs a launcher")
    core_problem, functions = _open(problem, _whole_sizes(sizes or {}), input)
    core_problem.set_goal(_texts(objective), _texts(require))
    core_problem.set_metrics(_texts(metrics))
    weighted = None
    if sweep is not None or shapes is not None:
        weighted = _shapes(shapes, sweep or {}, sizes or {})
        functions.add_shapes([shape for shape, _ in weighted])
    elif keep is not None:
        raise _core.Error("keep needs a sweep or shapes")
    selector = "" if device is None else str(device)
    Run().wait_for(lambda: core_problem.add_wanted_variants(selector), has_workers=False)
    if no_check:
        core_problem.leave_unchecked()
    options = {
        "budget": None if budget is None else str(budget),
        "device": selector,
        "strategy": strategy,
        "store": None if store is None else os.path.abspath(store),
        "seed": seed,
        "batch": batch,
        "shapes": weighted,
        "keep": keep,
        "input": None if input is None else os.fspath(input),
        "workers": workers,
        "timeout": timeout,
        "build_timeout": build_timeout,
        "retry_failed": retry_failed,
        "sanitize": sanitize,
        "portable": portable,
        "launcher": shlex.split(launcher) if isinstance(launcher, str) else launcher,
        "worker_program": os.fspath(worker_program or PROGRAM),
    }
    run = Run()
    line = ProgressLine(progress)
    callbacks = run.on_caller(functions.call), run.on_caller(line.update), run.on_caller(line.say)
    try:
        first, *others = run.wait_for(
            lambda: _core.tune(core_problem, options, run.cancellation, *callbacks)
        )
    finally:
        line.clear()
    result = Result(first, [Result(other) for other in others])
    line.say(repr(result))
    if result.details["cause"] or result.best is None:
        causes = [result.details["cause"], *(trial["detail"] for trial in result.trials)]
        if "requirement" in result.details and any(t["status"] == "ok" for t in result.trials):
            causes.insert(1, f"none was confirmed to meet {result.details['requirement']}")
        cause = next(filter(None, causes), "there was no time for a trial")
        ending = "ended early" if result.best is not None else "found no valid configuration"
        warnings.warn(f"the tuning {ending}: {cause}", RuntimeWarning, stacklevel=2)
    return result


def _texts(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or [])


def _require_range(name: str, value: int | None, least: int, most: int) -> None:
    if value is not None and not least <= operator.index(value) <= most:
        raise _core.Error(f"{name}: give {least} to {most}")


def _whole_sizes(sizes: Mapping[str, float]) -> dict[str, Any]:
    """1e6 and 1000000 are one size in the store."""
    for name, size in sizes.items():
        if not isinstance(size, numbers.Real) or not 0 <= float(size) < 2**63:
            raise _core.Error(f"sizes['{name}']: give a number that is not negative")
    return {name: int(size) if size == int(size) else float(size) for name, size in sizes.items()}


def _shapes(
    shapes: Iterable[Mapping[str, float]] | None,
    sweep: Mapping[str, Iterable[float]],
    fixed: Mapping[str, float],
) -> list[tuple[dict[str, Any], float]]:
    """Every combination of a shape and a value of each swept size, with its weight."""
    rows = [{}] if shapes is None else [dict(shape) for shape in shapes]
    weighted = [(row, float(row.pop("weight", 1))) for row in rows]
    for name, given in sweep.items():
        if any(name in row for row in rows):
            raise _core.Error(f"sweep['{name}']: the shapes give this size already")
        values = list(given)
        weighted = [(row | {name: value}, weight) for row, weight in weighted for value in values]
    if not weighted or not all(row for row, _ in weighted):
        raise _core.Error("a sweep needs at least one shape, and each shape at least one size")
    if both := sorted({name for row, _ in weighted for name in row} & fixed.keys()):
        raise _core.Error(f"sizes['{both[0]}']: it is also swept")
    return [(_whole_sizes(row), weight) for row, weight in weighted]


def _open(
    problem: Problem | PathName, sizes: dict[str, Any], input: PathName | None
) -> tuple[_core.Problem, Functions]:
    if not isinstance(problem, Problem):
        input_file = None if input is None else os.fspath(input)
        return _core.Problem.open(os.fspath(problem), sizes, input_file), Functions()
    if input is not None:
        raise _core.Error("input is for the built-in problem 'mi'; give a buffer an array instead")
    return compile_problem(problem, sizes)
