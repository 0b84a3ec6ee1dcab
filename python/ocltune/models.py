"""Cost models and replays. Each call runs the package's command, which Ctrl-C ends at once."""

import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from . import _core
from ._arrays import PathName
from ._runs import PROGRAM
from .result import Result

Row = Mapping[str, Any]


@runtime_checkable
class DataFrame(Protocol):
    def to_dict(self, orient: Any) -> Any: ...


#: Rows that name their columns: dictionaries, a DataFrame or a CSV file.
Table = Iterable[Row] | DataFrame | PathName
#: Measured configurations: a result, a table, a recording, or a problem whose trials are stored.
Trials = Result | Table

_BAD_INPUT = 2
_NOT_PARAMETERS = ("bound_ms", "reused", "detail")


@dataclass(frozen=True)
class Model:
    """A fitted cost model."""

    #: What `ocltune fit --json` prints, such as the cross-validated `error`.
    details: dict[str, Any]
    content: bytes = field(repr=False)

    def save(self, file: PathName) -> None:
        """Writes the file that `predict` and `ocltune predict` read."""
        _core.write_model(os.fspath(file), self.content)


def fit(
    trials: Trials,
    *,
    size_columns: Sequence[str] = (),
    metrics: Sequence[str] = (),
    objective: str | None = None,
    device: int | str | None = None,
    store: PathName | None = None,
    seed: int = 0,
) -> Model:
    """Trains a model of the time, or of `objective`.

    `size_columns` and `metrics` name the columns of a table that hold sizes and metrics.
    """
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "fitted.model")
        options = {"sizes": size_columns, "device": device, "store": store, "seed": seed}
        recording, names = _recording(trials, folder, metrics)
        details = _run(
            "fit", [recording], output=file, metrics=names, objective=objective, **options
        )
        del details["model"]
        return Model(details, file.read_bytes())


def predict(
    model: Model | PathName,
    points: Table | None = None,
    *,
    top: int | None = None,
    sizes: Mapping[str, float] | None = None,
    seed: int = 0,
) -> list[dict[str, Any]]:
    """Predicts the time of each of `points`, or finds the `top` best untested configurations.

    Each row has the parameters, the sizes, `predicted_ms`, `low_ms` and `high_ms`.
    """
    if (points is None) == (top is None):
        raise _core.Error("give either points or top")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, "fitted.model") if isinstance(model, Model) else model]
        if isinstance(model, Model):
            model.save(files[0])
        if isinstance(points, str | os.PathLike):
            files.append(points)
        elif points is not None:
            files.append(_write_csv(_rows(points), Path(folder, "points.csv")))
        assignments = [f"{name}={value}" for name, value in (sizes or {}).items()]
        rows = _run("predict", files, top=top, size=assignments, seed=seed)["predictions"]
    return [row.pop("config") | row.pop("sizes") | row for row in rows]


def explain(
    trials: Trials,
    *,
    size_columns: Sequence[str] = (),
    metrics: Sequence[str] = (),
    objective: str | None = None,
    device: int | str | None = None,
    store: PathName | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Which parameters matter and how, as `ocltune explain --json` prints it."""
    with tempfile.TemporaryDirectory() as folder:
        options = {"sizes": size_columns, "device": device, "store": store, "seed": seed}
        recording, names = _recording(trials, folder, metrics)
        return _run("explain", [recording], metrics=names, objective=objective, **options)


def replay(
    trials: Trials,
    *,
    budget: int | str | None = None,
    repeats: int = 1,
    strategy: Literal["model", "random", "exhaustive"] = "model",
    priors: Sequence[Trials] = (),
    metrics: Sequence[str] = (),
    objective: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    batch: int | None = None,
    slots: int | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Runs the search against recorded times, and gives what `ocltune replay --json` prints."""
    with tempfile.TemporaryDirectory() as folder:
        recording, metrics = _recording(trials, folder, metrics)
        files = [_recording(prior, folder, (), f"prior{i}")[0] for i, prior in enumerate(priors)]
        options: dict[str, Any] = {"budget": budget, "repeats": repeats, "strategy": strategy}
        options |= {"prior": files, "metrics": metrics, "objective": objective, "require": require}
        return _run("replay", [recording], batch=batch, slots=slots, seed=seed, **options)


def _run(command: str, files: Sequence[PathName], **options: Any) -> dict[str, Any]:
    arguments = [PROGRAM, command, "--json"]
    for name, value in options.items():
        values = value if isinstance(value, list | tuple) else [value]
        arguments += [f"--{name}={item}" for item in values if item is not None]
    names = [os.fspath(file) for file in files]
    # A name that starts with a dash would pass for an option.
    arguments += [f"./{name}" if name.startswith("-") else name for name in names]
    done = subprocess.run(arguments, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode == 0 or (done.stdout and done.returncode != _BAD_INPUT):
        return dict(json.loads(done.stdout))
    message = done.stderr.decode(errors="replace").strip().removeprefix("ocltune: ")
    raise _core.Error(message or f"ocltune {command} ended with status {done.returncode}")


def _rows(table: Iterable[Row] | DataFrame) -> list[Row]:
    return list(table.to_dict("records") if isinstance(table, DataFrame) else table)


def _write_csv(rows: Sequence[Row], file: Path) -> Path:
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return file


def _recording(
    trials: Trials, folder: str, metrics: Sequence[str], name: str = "trials"
) -> tuple[PathName, list[str]]:
    """A file of the trials, and its columns that are metrics."""
    if isinstance(trials, str | os.PathLike):
        return trials, list(metrics)
    if isinstance(trials, Result):
        measured = [_numbers(trial.get("metrics", {})) for trial in trials.details["trials"]]
        pairs = zip(trials.details["trials"], measured, strict=True)
        rows = [numbers | trial["config"] | _outcome(trial) for trial, numbers in pairs]
        found = {key for numbers in measured for key in numbers} - {*(trials.best or {})}
    else:
        rows = [
            {key: value for key, value in row.items() if key not in _NOT_PARAMETERS} | _outcome(row)
            for row in _rows(trials)
        ]
        found = {key for row in rows for key in row if key in _core.kernel_metrics}
    return _write_csv(rows, Path(folder, name + ".csv")), sorted({*metrics, *found})


def _numbers(metrics: Row) -> dict[str, Any]:
    return {key: value for key, value in metrics.items() if isinstance(value, int | float)}


def _outcome(trial: Row) -> dict[str, Any]:
    """A recording keeps the bound of a trial that was cut short in the column of times."""
    outcome = {key: trial[key] for key in ("status", "time_ms", "cost_ms") if key in trial}
    if trial.get("status") in ("too_slow", "timeout") and "bound_ms" in trial:
        outcome["time_ms"] = trial["bound_ms"]
    return outcome
