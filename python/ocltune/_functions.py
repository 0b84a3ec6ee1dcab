"""A problem's Python functions, as its workers call them."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, as_array, converted, raw
from ._fingerprint import fingerprint

Values = dict[str, Any]
Arrays = dict[str, _core.Bytes]


@dataclass
class Layout:
    """How a function sees a buffer."""

    dtype: np.dtype[Any]
    #: The last axis, for a vector type.
    lanes: tuple[int, ...]
    extents: list[int | str] = field(default_factory=lambda: [-1])

    def view(self, content: _core.Bytes, sizes: Values) -> Array:
        shape = [int(_core.evaluate(str(extent), sizes)) for extent in self.extents]
        elements = as_array(content, self.dtype)
        # What is expected of an output may be only its leading part.
        is_whole = math.prod([*shape, *self.lanes]) == elements.size
        return elements.reshape([*(shape if is_whole else [-1]), *self.lanes])


@dataclass
class _Function:
    code: Callable[..., Any]
    role: str
    #: The buffers that it gives the content of.
    targets: list[str]


class Functions:
    def __init__(self) -> None:
        self.layouts: dict[str, Layout] = {}
        self._functions: dict[str, _Function] = {}
        self._results: dict[str, Arrays] = {}
        self._stated_sizes: list[Values] = []

    def command(self, code: Callable[..., Any], role: str, targets: list[str]) -> Values:
        """What stands for the function in the problem. Buffers with one fill share its call."""
        for name, known in self._functions.items():
            if known.code == code and known.role == role:
                known.targets += targets
                return {"command": [name]}
        name = f"the {role} function" + (f" of {targets[0]}" if role == "fill" else "")
        self._functions[name] = _Function(code, role, targets)
        return {"command": [name]}

    def add_to(self, problem: _core.Problem) -> None:
        self._stated_sizes = problem.stated_sizes()
        for name, function in self._functions.items():
            problem.add_function(name, fingerprint(function.code))

    def add_shapes(self, shapes: list[Values]) -> None:
        """The functions must work at a sweep's shapes, as they must at the stated sizes."""
        own = self._stated_sizes[0] if self._stated_sizes else {}
        self._stated_sizes += [own | shape for shape in shapes]

    def call(
        self, name: str, config: Values, values: Values, arrays: Arrays
    ) -> tuple[Values, Arrays]:
        try:
            return self._answer(name, config, values, arrays)
        except Exception as error:
            if any(sizes.items() <= values.items() for sizes in self._stated_sizes):
                raise
            # ocltune chose these sizes for a further check, and the function need not work at them.
            return {"cannot": f"{name} raised {error!r}"}, {}

    def _answer(
        self, name: str, config: Values, values: Values, arrays: Arrays
    ) -> tuple[Values, Arrays]:
        function = self._functions[name]
        if function.role == "check":
            verdict = self._invoke(name, config | values, arrays)
            if verdict is None:
                raise TypeError(f"{name} returned None; return whether the outputs are right")
            return {"is_right": bool(verdict)}, {}
        # Each worker asks, and all must get the same data, even from an unseeded generator.
        inputs = {key: _core.content_hash(item) for key, item in arrays.items()}
        key = repr((name, values, inputs))
        if key not in self._results:
            self._results[key] = self._contents(name, self._invoke(name, values, arrays))
        return {}, self._results[key]

    def _invoke(self, name: str, values: Values, arrays: Arrays) -> Any:
        code = self._functions[name].code
        views = {
            key.replace(".", "_"): self._view(key, item, values) for key, item in arrays.items()
        }
        offered: Values = {"rng": np.random.default_rng(values["seed"])} | values | views
        parameters = inspect.signature(code).parameters.values()
        for one in parameters:
            is_named = one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
            if is_named and one.default is one.empty and one.name not in offered:
                raise _core.Error(
                    f"{name} asks for '{one.name}', but can have only {list(offered)}"
                )
        if any(one.kind is one.VAR_KEYWORD for one in parameters):
            return code(**offered)
        return code(**{one.name: offered[one.name] for one in parameters if one.name in offered})

    def _view(self, key: str, content: _core.Bytes, sizes: Values) -> Array:
        """`key` is a buffer's name, or for a check also NAME.before or NAME.expected."""
        layout = self.layouts[key if key in self.layouts else key.rpartition(".")[0]]
        return layout.view(content, sizes)

    def _contents(self, name: str, returned: Any) -> Arrays:
        targets = self._functions[name].targets
        if len(targets) == 1 and returned is not None and not isinstance(returned, Mapping):
            returned = {targets[0]: returned}
        if not isinstance(returned, Mapping) or set(returned) != set(targets):
            wanted = "an array" if len(targets) == 1 else f"a dictionary with the keys {targets}"
            raise TypeError(f"{name} must return {wanted}, not {returned!r:.60}")
        return {
            key: _core.Bytes(raw(converted(content, self.layouts[key].dtype, f"{key} from {name}")))
            for key, content in returned.items()
        }
