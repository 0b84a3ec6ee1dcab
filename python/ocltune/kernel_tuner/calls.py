"""tune_kernel and run_kernel, with the arguments of Kernel Tuner 1.5."""

import json
import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from .. import _core
from .._arrays import PathName
from .._runs import PROGRAM, Run
from .arguments import Arguments
from .cache import Cache, Row
from .kernel import Config, Divisor, Kernel, ProblemSize, Source, block_names
from .measuring import Tuning, cost_ms
from .observers import METRICS, observed_keys
from .options import joined_options, named_objectives, refuse_unsupported, search_for
from .rows import TIMINGS, Metrics, Objectives, row_text
from .space import Restriction, Space

_logger = logging.getLogger("ocltune")


def tune_kernel(
    kernel_name: str,
    kernel_source: Source | Sequence[Source],
    problem_size: ProblemSize,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Iterable[Any]],
    grid_div_x: Divisor = None,
    grid_div_y: Divisor = None,
    grid_div_z: Divisor = None,
    restrictions: Restriction | Sequence[Restriction] | None = None,
    answer: Sequence[Any] | None = None,
    atol: float = 1e-6,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: None = None,
    texmem_args: None = None,
    compiler: None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: int | None = None,
    iterations: int = 7,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: str | None = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: PathName | None = None,
    metrics: Metrics | None = None,
    simulation_mode: bool | None = None,
    parallel: None = None,
    observers: Sequence[Any] | None = None,
    objective: str | Sequence[str] | None = None,
    objective_higher_is_better: bool | Sequence[bool] | None = None,
    objectives: Mapping[str, bool] | None = None,
    seed: int | None = None,
) -> tuple[list[Row], dict[str, Any]]:
    """Tunes an OpenCL kernel, and gives a row for each configuration and the environment.

    The winner's row is the environment's "best_config"; under several objectives, that is a list of
    the front's rows. Candidates run in guarded workers, and one that fails or is wrong gets a row
    with "__error__".
    """
    started = time.perf_counter()
    refuse_unsupported(lang, smem_args, cmem_args=cmem_args, texmem_args=texmem_args)
    refuse_unsupported(lang, smem_args, compiler=compiler, parallel=parallel)
    observed = observed_keys(observers, tune_params)
    if iterations < 1:
        raise ValueError("iterations must be at least 1")
    if not isinstance(metrics or {}, Mapping):
        raise ValueError("metrics must be a dictionary of functions or strings")
    _start_log(kernel_name, log)
    divisors, options = (grid_div_x, grid_div_y, grid_div_z), joined_options(compiler_options)
    names = block_names(block_size_names, tune_params)
    kernel = Kernel(
        kernel_name, kernel_source, problem_size, divisors, names, defines, smem_args, lang, options
    )
    space = Space(tune_params)
    found = {} if simulation_mode else _find_device(platform, device, quiet)
    named = named_objectives(objective, objective_higher_is_better, objectives)
    saved = _open_cache(cache, kernel, space, list(named), found.get("device_name"))
    recorded = [key for row in saved.rows.values() for key in row] if simulation_mode else []
    goal = Objectives(named, metrics or {}, dict.fromkeys([*tune_params, *observed, *recorded]))
    problem = space.problem(kernel_name, restrictions, found.get("max_threads", _widest(saved)))
    problem.set_metrics([METRICS[key] for key in observed])
    search = search_for(strategy, strategy_options, problem.count_points(), seed)
    keys = [*tune_params, "time", *observed, *goal.metrics]
    tuning = Tuning(
        kernel,
        space,
        problem,
        goal,
        search,
        saved,
        lambda row: _show(row, keys, quiet, verbose),
        observed,
    )
    if verbose:
        print(f"The space has {problem.count_points():.0f} configurations.")

    if simulation_mode:
        winners = tuning.simulate()
    else:
        checked = Arguments(arguments, answer, atol, verify)
        checked.add_to(problem, options, iterations)
        winners = _measure(tuning, checked, found)
    rows = list(tuning.rows.values())
    if search.strategy == "exhaustive":
        rows.sort(key=space.position)
    _report_failures(rows, winners, keys)
    best = _name_winners(winners, goal.names, keys, quiet)

    env = {key: value for key, value in found.items() if key not in ("index", "max_threads")}
    env |= {"device_name": saved.header["device_name"], "best_config": best}
    env |= {"iterations": iterations, "compiler_options": compiler_options}
    env |= {f"total_{key}": sum(row.get(key, 0) for row in rows) for key in TIMINGS}
    wall_ms, rows_ms = 1000 * (time.perf_counter() - started), sum(map(cost_ms, rows))
    if simulation_mode:
        return rows, env | {"simulation": True, "simulated_time": rows_ms, "overhead_time": wall_ms}
    # Workers run side by side, so their times can add up to more than has passed.
    return rows, env | {"overhead_time": max(0.0, wall_ms - rows_ms)}


def run_kernel(
    kernel_name: str,
    kernel_source: Source | Sequence[Source],
    problem_size: ProblemSize,
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Divisor = None,
    grid_div_y: Divisor = None,
    grid_div_z: Divisor = None,
    lang: str | None = None,
    device: int = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: None = None,
    texmem_args: None = None,
    compiler: None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: int | None = None,
) -> list[Any]:
    """Runs one configuration once, in a guarded worker, and gives the arguments as it leaves them.

    The caller's arrays stay as they are. Raises RuntimeError if the kernel fails to build or run.
    """
    refuse_unsupported(
        lang, smem_args, cmem_args=cmem_args, texmem_args=texmem_args, compiler=compiler
    )
    _start_log(kernel_name, log)
    divisors, options = (grid_div_x, grid_div_y, grid_div_z), joined_options(compiler_options)
    names = block_names(block_size_names, params)
    kernel = Kernel(
        kernel_name, kernel_source, problem_size, divisors, names, defines, smem_args, lang, options
    )
    launch = kernel.generate(dict(params))
    _logger.debug(
        "running %s on %s in groups of %s", launch["kernel"], launch["global"], launch["local"]
    )
    problem = Space({}).problem(kernel_name, None, None)
    # The outputs come back the way that they would for a script's verify.
    given = Arguments(arguments, verify=lambda: True)
    given.add_to(problem, options, 1)
    outputs: dict[str, _core.Bytes] = {}

    def call(
        name: str, _config: Config, _values: Config, arrays: dict[str, _core.Bytes]
    ) -> tuple[Config, dict[str, _core.Bytes]]:
        outputs.update(arrays)
        return launch if name == "generate" else {"is_right": True}, {}

    index = _find_device(platform, device, quiet)["index"]
    settings = {"device": str(index), "worker_program": PROGRAM}
    run = Run()
    trial = json.loads(
        run.wait_for(lambda: _core.run_once(problem, settings, run.cancellation, call))
    )
    if trial["status"] != "ok":
        raise RuntimeError(
            f"{kernel_name} failed with {trial['status']}: {trial.get('detail', '')}"
        )
    pairs = zip(given.contents(outputs), arguments, strict=True)
    return [argument if content is None else content for content, argument in pairs]


def _start_log(kernel_name: str, level: int | None) -> None:
    if level:
        logging.basicConfig(
            filename=f"{kernel_name}{time.strftime('%Y%m%d-%H%M%S')}.log", level=level
        )


def _find_device(platform: int, device: int, quiet: bool) -> dict[str, Any]:
    if platform < 0 or device < 0:
        raise ValueError("platform and device count from 0")
    found = _core.find_device(platform, device)
    if not quiet:
        print(f"Using: {found['device_name']}")
    return found


def _open_cache(
    file: PathName | None,
    kernel: Kernel,
    space: Space,
    objectives: list[str],
    device_name: str | None,
) -> Cache:
    """A simulation has no device, and takes the cache's."""
    header = {
        "device_name": device_name,
        "kernel_name": kernel.name,
        "problem_size": kernel.problem_size,
        "tune_params_keys": list(space.values),
        "tune_params": space.values,
        "objective": objectives if len(objectives) > 1 else objectives[0],
    }
    cache = Cache(file or None, header)
    if device_name is None and not cache.rows:
        raise ValueError(f"simulation_mode needs a cache with results, and cache={file!r} has none")
    return cache


def _widest(cache: Cache) -> int | None:
    """The recording device's limit on a work-group, as far as the cache shows it."""
    widths = [
        row.get("block_size_x", 1) * row.get("block_size_y", 1) * row.get("block_size_z", 1)
        for row in cache.rows.values()
    ]
    # No device's limit lies between two powers of two, so a gap below that is a missing row.
    return 1 << (int(max(widths)) - 1).bit_length() if widths else None


def _measure(tuning: Tuning, arguments: Arguments, device: Mapping[str, Any]) -> list[Row]:
    try:
        return tuning.measure(arguments, device)
    except KeyboardInterrupt:
        if tuning.rows and tuning.cache.file is None:
            print(f"Interrupted. To resume, pass cache='{tuning.rescue()}'", file=sys.stderr)
        raise


def _show(row: Row, keys: Sequence[str], quiet: bool, verbose: bool) -> None:
    text = row_text(row, keys)
    _logger.info("%s", text)
    if verbose if "__error__" in row else not quiet:
        print(text, flush=True)


def _name_winners(
    winners: list[Row], objectives: Sequence[str], keys: Sequence[str], quiet: bool
) -> Row | list[Row]:
    is_front = len(objectives) > 1
    if not quiet:
        print(f"\nThe best configuration{'s' * is_front} by {' and '.join(objectives)}:")
        print("\n".join(row_text(row, keys) for row in winners))
    if not is_front:
        return winners[0]
    for row in winners:
        row["optimal"] = True
    return winners


def _report_failures(rows: Sequence[Row], winners: Sequence[Row], keys: Sequence[str]) -> None:
    failed = [row for row in rows if "__error__" in row]
    if not winners:
        example = f"; {row_text(failed[0], keys)}" if failed else ""
        raise RuntimeError(f"no configuration passed its build, run and verification{example}")
    if failed := [row for row in failed if row["__error__"] != "InvalidConfig"]:
        warnings.warn(
            f"{len(failed)} of {len(rows)} configurations failed; {row_text(failed[0], keys):.500}",
            RuntimeWarning,
            stacklevel=3,
        )
    if differing := sum(bool(row.get("output_differs")) for row in rows):
        warnings.warn(
            f"{differing} of {len(rows)} configurations differ in their output from the first, and "
            "cannot be best_config; if they may differ, say what is right with answer or verify",
            RuntimeWarning,
            stacklevel=3,
        )
