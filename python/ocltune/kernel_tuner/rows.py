"""Trials as Kernel Tuner's rows, with the script's metrics and objective."""

import math
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from .cache import Row
from .kernel import Config, evaluated
from .observers import observations

Metrics = Mapping[str, str | Callable[[Row], Any]]

TIMINGS = ("compile_time", "verification_time", "benchmark_time", "strategy_time", "framework_time")
_LOWER_IS_BETTER = ("time", "energy", "cost", "loss", "nvml_energy", "nvml_power")
_HIGHER_IS_BETTER = (
    "fitness",
    *(f"{prefix}{rate}" for prefix in "GT" for rate in ("FLOP/s", "B/s", "FLOPS/W", "FLOP/J")),
)


def can_win(row: Row) -> bool:
    return "__error__" not in row and not row.get("output_differs")


def timed_row(config: Config, measured: Mapping[str, Any]) -> Row:
    """`measured` has a trial's metrics, or only the `time_ms` of one run."""
    times = measured.get("runs_ms") or [measured["time_ms"]]
    row = config | {"time": sum(times) / len(times), "times": times} | observations(measured)
    row |= _bookkeeping()
    row["compile_time"] = measured.get("build_ms", 0.0)
    row["verification_time"] = measured.get("check_ms", 0.0)
    row["benchmark_time"] = sum(times)
    return row


def failed_row(config: Config, error: str, trial: Mapping[str, Any]) -> Row:
    failure = {"__error__": error, "error_detail": f"{trial['status']}: {trial.get('detail', '')}"}
    return config | failure | _bookkeeping() | {"compile_time": trial["cost_ms"]}


def _bookkeeping() -> Row:
    return dict.fromkeys(TIMINGS, 0.0) | {"timestamp": str(datetime.now(UTC))}


class Objectives:
    def __init__(
        self, named: Mapping[str, bool | None], metrics: Metrics, others: Iterable[str]
    ) -> None:
        """`named` says whether higher is better. `others` are the further keys that a row has."""
        known = ["time", *metrics, *others]
        self.metrics = metrics
        self._is_maximised: dict[str, bool] = {}
        for name, higher_is_better in named.items():
            if name not in known:
                raise ValueError(
                    f"the objective {name!r} is not among {known}; define it under metrics"
                )
            if higher_is_better is None and name not in _LOWER_IS_BETTER + _HIGHER_IS_BETTER:
                raise ValueError(
                    f"say whether a higher {name!r} is better: objective_higher_is_better"
                )
            self._is_maximised[name] = (
                name in _HIGHER_IS_BETTER if higher_is_better is None else higher_is_better
            )
        self.names = list(named)

    def is_time(self, name: str) -> bool:
        return name == "time" and not self._is_maximised[name] and "time" not in self.metrics

    def add_metrics(self, row: Row) -> Row:
        for name, metric in self.metrics.items():
            if "__error__" not in row:
                row[name] = evaluated(metric, row)
        return row

    def scores(self, row: Row) -> list[float]:
        """The lower, the better."""
        for name in self.names:
            if not math.isfinite(row[name]):
                raise ValueError(f"the objective {name!r} is {float(row[name])} for {row}")
        return [(-1 if self._is_maximised[name] else 1) * float(row[name]) for name in self.names]


def row_text(row: Row, keys: Iterable[str]) -> str:
    def text(key: str) -> str:
        value = f"{row[key]:.3f}" if isinstance(row[key], float) else str(row[key])
        return f"{key}={value}{'ms' if key == 'time' and '__error__' not in row else ''}"

    line = ", ".join(text(key) for key in keys if key in row)
    if "__error__" in row:
        return f"{line} failed with {row.get('error_detail', row['__error__'])}"
    return line + " (its output differs from the first)" if row.get("output_differs") else line
