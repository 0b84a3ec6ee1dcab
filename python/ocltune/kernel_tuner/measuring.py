"""One call of tune_kernel, on a device or from a cache."""

import json
import math
import os
import tempfile
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import _core
from .._runs import PROGRAM, Run
from ..models import replay
from .arguments import Arguments
from .cache import Cache, Row
from .kernel import Config, Kernel
from .observers import trial_metrics
from .options import Search
from .rows import TIMINGS, Objectives, can_win, failed_row, timed_row
from .space import Space


@dataclass
class Tuning:
    kernel: Kernel
    space: Space
    problem: _core.Problem
    objectives: Objectives
    search: Search
    cache: Cache
    show: Callable[[Row], None]
    #: The keys that observers add to a row.
    observed: list[str]
    #: This call's rows, by the cache's keys.
    rows: dict[str, Row] = field(default_factory=dict)

    def simulate(self) -> list[Row]:
        """Takes every time from the cache, and gives the best row, or those of the front."""
        rows = []
        for _, config in self.space.configs(self.problem):
            if self.cache.key(config) not in self.cache.rows:
                raise ValueError(
                    f"simulation_mode needs every configuration; the cache lacks {config}"
                )
            rows.append(self._cached_row(config))
        if self.search.strategy == "model" and any(map(can_win, rows)):
            rows = self._searched(rows)
        spent_ms = 0.0
        for row in rows[: self.search.trials]:
            if self.search.seconds is not None and spent_ms >= 1000 * self.search.seconds:
                break
            spent_ms += cost_ms(row)
            self.rows[self.cache.key(row)] = row
            self.show(row)
        rows = list(filter(can_win, self.rows.values()))
        return [rows[at] for at in _core.pareto_front(list(map(self.objectives.scores, rows)))]

    def measure(self, arguments: Arguments, device: Mapping[str, Any]) -> list[Row]:
        """Tunes on the device, and gives the winner's row, or those of the front."""
        run = Run()
        unseen: deque[dict[str, Any]] = deque()

        def take_unseen() -> None:
            while unseen:
                row = self._take(unseen[0], arguments.is_unchecked, device["max_threads"])
                unseen.popleft()
                self.show(self.objectives.add_metrics(row))

        def on_progress(progress: str) -> None:
            # The trial is noted on the library's thread, so that Ctrl-C cannot lose it.
            if trial := json.loads(progress)["latest"]:
                unseen.append(trial)
                run.on_caller(take_unseen)()

        # A script expects new times from every call, so the user's store takes no part.
        with tempfile.TemporaryDirectory() as folder:
            options = self._options(device["index"], os.path.join(folder, "store.db"))
            callbacks = self._functions(run, arguments), on_progress, run.on_caller(print)
            # The functions are part of the problem that the trials are stored for.
            self._add_cached_trials(options)
            try:
                (outcome,) = run.wait_for(
                    lambda: _core.tune(self.problem, options, run.cancellation, *callbacks)
                )
                result = json.loads(outcome.json())
                # The finals may have rejected what the search had accepted.
                unseen.extend(trial for trial in result["trials"] if self._is_overruled(trial))
                take_unseen()
            finally:
                for trial in unseen:
                    self._take(trial, arguments.is_unchecked, device["max_threads"])
                self.cache.close()
        if result["end"] == "device_lost":
            raise RuntimeError(f"the device was lost: {result['cause']}")
        winners = (
            result["front"]["members"] if "front" in result else filter(None, [result["best"]])
        )
        return [
            self.rows[self.cache.key(self.space.from_library(one["config"]))] for one in winners
        ]

    def rescue(self) -> Path:
        """Saves the rows of an interrupted call that has no cache file."""
        descriptor, name = tempfile.mkstemp(prefix="ocltune-cache-", suffix=".json")
        os.close(descriptor)
        self.cache.save(Path(name))
        return Path(name)

    def _options(self, device: int, store: str) -> dict[str, Any]:
        return {
            "device": str(device),
            "store": store,
            "strategy": self.search.strategy,
            "budget": None if self.search.trials is None else str(self.search.trials),
            "seconds": self.search.seconds,
            "seed": self.search.seed,
            # The script's sizes are fixed, and far too large for a simulator.
            "sanitize": False,
            "worker_program": PROGRAM,
        }

    def _functions(self, run: Run, arguments: Arguments) -> Callable[..., Any]:
        names = [
            "time_ms" if self.objectives.is_time(name) else f"score_{index}"
            for index, name in enumerate(self.objectives.names)
        ]
        for name in names:
            if name != "time_ms":
                self.problem.add_function(name, "")
        self.problem.set_goal(names, [])
        scores: dict[tuple[str, float], list[float]] = {}

        def score(config: Config, measured: Config) -> list[float]:
            return self.objectives.scores(self.objectives.add_metrics(timed_row(config, measured)))

        def call(
            name: str, codes: Config, values: Config, arrays: dict[str, _core.Bytes]
        ) -> tuple[Config, dict[str, _core.Bytes]]:
            config = self.space.from_library(codes)
            if name == "generate":
                return run.on_caller(self.kernel.generate)(config), {}
            if name == "verify":
                return {"is_right": run.on_caller(arguments.are_right)(arrays)}, {}
            key = self.cache.key(config), values["time_ms"]
            if key not in scores:
                known = self.rows.get(key[0], {})
                is_known = known.get("time") == key[1] and known.keys() >= {*self.objectives.names}
                scores[key] = (
                    self.objectives.scores(known)
                    if is_known
                    else run.on_caller(score)(config, values)
                )
            return {"score": scores[key][names.index(name)]}, {}

        return call

    def _cached_row(self, config: Config) -> Row:
        return self.objectives.add_metrics(self.cache.rows[self.cache.key(config)] | config)

    def _add_cached_trials(self, options: dict[str, Any]) -> None:
        if not self.cache.rows:
            return
        keyed = {self.cache.key(config): config for _, config in self.space.configs(self.problem)}
        # A row that lacks what is observed now is measured again.
        usable = [
            key
            for key, row in self.cache.rows.items()
            if key in keyed and ("__error__" in row or row.keys() >= {*self.observed})
        ]
        for key in usable[: self.search.trials]:
            self.rows[key] = self._cached_row(keyed[key])
        # Without an answer, the first row that works is what the others are compared with.
        rows = sorted(self.rows.values(), key=self.space.position)
        trials = [
            (self.space.to_library(row), row["time"] if can_win(row) else None, trial_metrics(row))
            for row in rows
        ]
        _core.add_trials(self.problem, options, trials)

    def _take(self, trial: Mapping[str, Any], is_unchecked: bool, max_threads: int) -> Row:
        config = self.space.from_library(trial["config"])
        earlier = self.rows.get(self.cache.key(config), {})
        differs = is_unchecked and trial["status"] == "wrong_result"
        if "runs_ms" in trial.get("metrics", {}):
            row = timed_row(config, trial["metrics"])
        elif differs and "times" in earlier:
            row = earlier
        elif trial["status"] == "compile_error":
            row = failed_row(config, "CompilationFailedConfig", trial)
        else:
            is_too_wide = math.prod(self.kernel.block(config)) > max_threads
            row = failed_row(
                config, "InvalidConfig" if is_too_wide else "RuntimeFailedConfig", trial
            )
        if is_unchecked and "__error__" not in row:
            row["output_differs"] = differs
        self.rows[self.cache.key(row)] = row
        self.cache.add(row)
        return row

    def _is_overruled(self, trial: Mapping[str, Any]) -> bool:
        row = self.rows.get(self.cache.key(self.space.from_library(trial["config"])))
        return trial["status"] != "ok" and (row is None or can_win(row))

    def _searched(self, rows: list[Row]) -> list[Row]:
        """The rows in the order in which ocltune's model asks for them."""
        scores = [self.objectives.scores(row)[0] for row in rows if can_win(row)]
        least, most = min(scores), max(scores)

        def as_time(score: float) -> float:
            # A recording's times are positive. These keep the order, and ratios where they can.
            return score if least > 0 else -1 / score if most < 0 else 1 + score - least

        columns = ["time_ms", *(f"score_{at}" for at in range(1, len(self.objectives.names)))]

        def cells(row: Row) -> Row:
            first, *others = self.objectives.scores(row)
            return dict(zip(columns, [as_time(first), *others], strict=True))

        recording = [
            self.space.to_library(row) | (cells(row) if can_win(row) else dict.fromkeys(columns))
            for row in rows
        ]
        budget = self.search.trials
        if budget is None and self.search.seconds is not None:
            if not all(cost_ms(row) > 0 for row in rows if can_win(row)):
                raise ValueError("time_limit needs a cache whose rows have their timings")
            mean_ms = sum(map(cost_ms, rows)) / len(rows)
            budget = min(len(rows), math.ceil(4000 * self.search.seconds / mean_ms))
        (run,) = replay(
            recording, budget=budget, seed=self.search.seed, metrics=columns[1:], objective=columns
        )["runs"]
        return [rows[index] for index in run["rows"]]


def cost_ms(row: Row) -> float:
    return float(sum(row.get(key, 0) for key in TIMINGS[:3]))
