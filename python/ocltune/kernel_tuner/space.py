"""A script's parameters and restrictions as the library's space."""

import inspect
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arrays import to_json
from .kernel import BLOCK_NAMES, GRID_NAMES, Config

Restriction = str | Callable[..., Any]
_MOST_LISTED = 50_000_000
_POINTS_AT_ONCE = 4096


def _is_native(values: Sequence[Any]) -> bool:
    """Whether the library's expressions see these values as Python does."""
    if all(isinstance(value, str) for value in values):
        return all(value.isascii() and value.isidentifier() for value in values)
    return all(isinstance(value, int | float) and abs(value) < 2**63 for value in values)


def _with_value_or_config(restriction: Callable[..., Any], name: str, config: Config) -> Any:
    """In `lambda p: p["size"] > 1`, p is the configuration, even if a parameter is called p too."""
    try:
        return restriction(**{name: config[name]})
    except (TypeError, AttributeError):
        return restriction(config)


def _predicate(restriction: Restriction, names: Sequence[str]) -> Callable[[Config], Any]:
    if isinstance(restriction, str):
        code = compile(restriction.strip(), f"<restriction {restriction!r}>", "eval")
        return lambda config: eval(code, dict(config))
    if not callable(restriction) or hasattr(restriction, "preProcess"):
        raise NotImplementedError(
            f"the restriction {restriction!r:.60} cannot be used; write it as a string, "
            "or as a function that takes the configuration's dictionary"
        )
    parameters = inspect.signature(restriction).parameters.values()
    required = [one for one in parameters if one.default is one.empty]
    if any(one.kind is one.VAR_KEYWORD for one in required):
        return lambda config: restriction(**config)
    if len(required) == 1 and required[0].name in names:
        return lambda config: _with_value_or_config(restriction, required[0].name, config)
    if all(one.name in names for one in required):
        return lambda config: restriction(**{one.name: config[one.name] for one in required})
    if len(required) == 1 and required[0].kind is not required[0].VAR_POSITIONAL:
        return restriction
    return lambda config: restriction(*config.values())


class Space:
    """The library sees a list's positions in place of values that it has no form for."""

    def __init__(self, tune_params: Mapping[str, Iterable[Any]]) -> None:
        self.values: dict[str, list[Any]] = {}
        for name, given in tune_params.items():
            if name in (*GRID_NAMES, "time"):
                raise ValueError(f"a parameter cannot be called {name}; rename it")
            if name.startswith("nvml_"):
                raise NotImplementedError(f"{name} needs an NVML observer; use Kernel Tuner for it")
            if isinstance(given, str) or not isinstance(given, Iterable):
                raise TypeError(f"tune_params['{name}'] must be a list of values")
            self.values[name] = []
            for value in given:
                plain = value.item() if isinstance(value, np.generic) else value
                if plain not in self.values[name]:
                    self.values[name].append(plain)
        self._native = {name for name, values in self.values.items() if _is_native(values)}

    def to_library(self, config: Config) -> Config:
        return {name: self._code(name, config[name]) for name in self.values}

    def from_library(self, config: Mapping[str, Any]) -> Config:
        return {
            name: values[
                values.index(config[name]) if name in self._native else int(config[name][1:])
            ]
            for name, values in self.values.items()
        }

    def position(self, config: Mapping[str, Any]) -> tuple[int, ...]:
        return tuple(values.index(config[name]) for name, values in self.values.items())

    def problem(
        self,
        name: str,
        restrictions: Restriction | Sequence[Restriction] | None,
        max_threads: int | None,
    ) -> _core.Problem:
        """A problem that has this space, and nothing to run yet."""
        given = restrictions if isinstance(restrictions, list | tuple) else [restrictions]
        rules: list[Any] = [rule for rule in given if rule is not None]
        blocks = [block for block in BLOCK_NAMES if block in self.values]
        if blocks and max_threads is not None:
            rules.append(f"{' * '.join(blocks)} <= {max_threads}")
        lists = {key: [self._code(key, v) for v in values] for key, values in self.values.items()}
        constraints = [rule for rule in rules if self._is_expression(rule)]
        text = to_json({"name": "tune_kernel", "parameters": lists, "constraints": constraints})
        problem = _core.Problem(name, text, None, {}, {})

        predicates = [_predicate(rule, list(lists)) for rule in rules if rule not in constraints]
        if predicates:
            allowed = [
                point
                for point, config in self.configs(problem)
                if all(predicate(config) for predicate in predicates)
            ]
            if not allowed:
                raise _core.Error(f"{name}: the restrictions leave no configuration")
            problem.keep_points(allowed)
        return problem

    def configs(self, problem: _core.Problem) -> Iterator[tuple[list[int], Config]]:
        """Each configuration of the problem's space, with the positions of its values."""
        if not self.values:
            yield [], {}
            return
        if (count := problem.count_points()) > _MOST_LISTED:
            raise _core.Error(
                f"{math.ceil(count)} configurations are too many to go through in Python; "
                "write the restrictions as strings"
            )
        points = np.frombuffer(problem.list_points(), np.uint16).reshape(-1, len(self.values))
        names, lists = list(self.values), list(self.values.values())
        for first in range(0, len(points), _POINTS_AT_ONCE):
            for point in points[first : first + _POINTS_AT_ONCE].tolist():
                yield point, dict(zip(names, map(operator.getitem, lists, point), strict=True))

    def _code(self, name: str, value: Any) -> Any:
        if name not in self._native:
            return f"v{self.values[name].index(value)}"
        return int(value) if isinstance(value, bool) else value

    def _is_expression(self, restriction: Any) -> bool:
        if not isinstance(restriction, str):
            return False
        try:
            return self._native.issuperset(_core.expression_names(restriction))
        except _core.Error:
            # Python's language is the larger one, and has the better message for a slip.
            return False
