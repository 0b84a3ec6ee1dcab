"""A script's arguments, and what the outputs are checked against."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arrays import Array, as_array, converted, raw, to_json, type_name

#: numpy.allclose's, which Kernel Tuner compares with.
_RELATIVE_TOLERANCE = 1e-5


def _name(index: int) -> str:
    return f"arguments[{index}]"


def _stored(array: Array, argument: Array) -> Array:
    """A kernel gets an argument in Fortran's order as it lies in memory, column by column."""
    return array.reshape(argument.shape).T if np.isfortran(argument) else array


class Arguments:
    def __init__(
        self,
        values: Sequence[Any],
        answer: Sequence[Any] | None = None,
        atol: float = 0,
        verify: Callable[..., Any] | None = None,
    ) -> None:
        if not isinstance(values, list | tuple):
            raise TypeError("arguments must be a list of NumPy arrays and NumPy scalars")
        if answer is not None and (
            not isinstance(answer, list | tuple) or len(answer) != len(values)
        ):
            raise TypeError("answer must be a list as long as arguments, with None for each input")
        if answer is not None and verify is None and all(item is None for item in answer):
            answer = None
        self._values = values
        self._answer = answer and [None if item is None else np.asarray(item) for item in answer]
        self._atol = atol
        self._verify = verify
        #: Whether the script says nothing of the right outputs.
        self.is_unchecked = answer is None and verify is None

    def add_to(self, problem: _core.Problem, options: str, runs: int) -> None:
        files: dict[str, _core.Bytes] = {}
        arguments = [self._describe(index, files) for index in range(len(self._values))]
        check = "default" if self.is_unchecked else "verify" if self._verify else "answer"
        description = {"arguments": arguments, "check": check}
        bounds = {"absolute": float(self._atol or 0), "relative": _RELATIVE_TOLERANCE}
        problem.generate_kernel(
            to_json(description | bounds), files, options, runs, self.is_unchecked
        )

    def contents(self, arrays: Mapping[str, _core.Bytes]) -> list[Array | None]:
        """For each argument that a worker sent, a copy with the argument's type and shape."""
        return [
            as_array(arrays[_name(index)], value.dtype)
            .reshape(value.shape, order="F" if np.isfortran(value) else "C")
            .copy("K")
            if _name(index) in arrays
            else None
            for index, value in enumerate(self._values)
        ]

    def are_right(self, arrays: Mapping[str, _core.Bytes]) -> bool:
        assert self._verify is not None
        takes_atol = "atol" in inspect.signature(self._verify).parameters
        extra = {"atol": self._atol} if takes_atol else {}
        return bool(self._verify(self._answer, self.contents(arrays), **extra))

    def _describe(self, index: int, files: dict[str, _core.Bytes]) -> dict[str, Any]:
        name, value = _name(index), self._values[index]
        expected = self._answer[index] if self._answer else None
        described: dict[str, Any] = {"name": name, "type": None, "local_bytes": None}
        described |= {"is_array": isinstance(value, np.ndarray), "is_checked": False}
        if isinstance(value, np.ndarray):
            files[name] = _core.Bytes(raw(_stored(value, value)))
            if expected is not None and self._verify is None:
                fitted = _fitted(expected, value, index)
                files[name + " answer"] = _core.Bytes(raw(_stored(fitted, value)))
            is_checked = expected is not None or not self._answer
            return described | {"type": type_name(value.dtype), "is_checked": is_checked}
        if expected is not None and self._verify is None:
            raise TypeError(f"answer[{index}] must be None, as {name} is not an array")
        if isinstance(value, np.generic):
            files[name] = _core.Bytes(value.tobytes())
            return described | {
                "type": type_name(value.dtype) if value.dtype.kind in "iuf" else None
            }
        if type(value).__name__ == "LocalMemory":
            return described | {"local_bytes": value.size}
        raise TypeError(
            f"{name} is of type {type(value).__name__}; "
            "pass a NumPy array, or a NumPy scalar such as numpy.int32(n)"
        )


def _fitted(expected: Array, argument: Array, index: int) -> Array:
    result = converted(expected, argument.dtype, f"answer[{index}]")
    if expected.size != argument.size or result.size != argument.size:
        raise ValueError(
            f"answer[{index}] has {expected.size} elements of {expected.dtype}, "
            f"but {_name(index)} has {argument.size} of {argument.dtype}"
        )
    return result
