"""What a tuning found."""

import html
import json
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from . import _core
from ._arrays import PathName


class Result:
    """The winner, the speedup, the trials and the report of a tuning on one kind of device."""

    def __init__(self, outcome: _core.Outcome, other_kinds: Sequence["Result"] = ()) -> None:
        self._outcome = outcome
        #: All that `ocltune tune --json` prints.
        self.details: dict[str, Any] = json.loads(outcome.json())
        #: Where several kinds of device took part, the result on each further kind.
        self.other_kinds = list(other_kinds)

    @property
    def best(self) -> dict[str, Any] | None:
        """The winning configuration, or None if no configuration was valid."""
        return (self.details["best"] or {}).get("config")

    @property
    def time_ms(self) -> float | None:
        """The winner's time in the finals."""
        return (self.details["best"] or {}).get("time_ms")

    @property
    def speedup(self) -> float | None:
        """The winner's lead over the default. `details["speedup"]` has its interval."""
        return (self.details["speedup"] or {}).get("value")

    @cached_property
    def front(self) -> list[dict[str, Any]]:
        """Under several objectives, a flat row for each member of the front, whose knee is best."""
        front = self.details.get("front", {"members": []})
        return [
            member["config"]
            | member["metrics"]
            | dict(zip(front["objectives"], member["scores"], strict=True))
            | {"time_ms": member["time_ms"], "knee": member["knee"]}
            for member in front["members"]
        ]

    @property
    def rule(self) -> list[dict[str, Any]] | None:
        """A sweep's cases, each with "when" and "config". `best` is then its weightiest shape's."""
        return (self.details.get("sweep") or {}).get("rule")

    @cached_property
    def trials(self) -> list[dict[str, Any]]:
        """One flat row for each trial, as `pandas.DataFrame` takes them."""
        keys = ("status", "time_ms", "bound_ms", "cost_ms", "reused", "detail")
        return [
            trial.get("sizes", {})
            | trial["config"]
            | trial.get("metrics", {})
            | {key: trial.get(key) for key in keys}
            for trial in self.details["trials"]
        ]

    @cached_property
    def report(self) -> str:
        """The page of `ocltune report`, as HTML that loads nothing."""
        return self._outcome.report()

    def export(self, file: PathName, pick: str | None = None) -> None:
        """Writes the problem's stored winners, at all sizes, for `load` and the C library.

        `pick` is what an application gets from a front, or from a tuning under a requirement.
        """
        self._outcome.export_bests(os.fspath(file), pick or "")

    def __repr__(self) -> str:
        title = f"{self.details['problem']} on {self.details['device']['name']}"
        if self.best is None:
            return f"{title}: none of {len(self.trials)} trials was valid"
        if self.rule is not None:
            shapes = len(self.details["sweep"]["choices"])
            return f"{title}: a rule with {len(self.rule)} cases for {shapes} shapes"
        config = " ".join(f"{name}={value}" for name, value in self.best.items())
        text = f"{title}: {config} takes {self.time_ms:.3g} ms"
        if self.front:
            text += f" (the knee of a front of {len(self.front)})"
        if self.details["best"].get("outputs_checked") is False:
            text += " (unchecked)"
        if self.speedup is None:
            return text
        if self.details["speedup"]["tie"]:
            return f"{text}, a tie with the default"
        return f"{text}, {self.speedup:.3g} times as fast as the default"

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="Tuning report" sandbox="allow-scripts" width="100%" height="720" '
            f'style="border: 0" srcdoc="{html.escape(self.report)}"></iframe>'
        )
