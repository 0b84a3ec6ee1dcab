"""Problems built in Python. They have the problem file's keys, with arrays and functions."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import Array, PathName, converted, raw, split_type, to_json, type_name
from ._functions import Functions, Layout

#: A number, or an expression in the problem file's language.
Number = int | str
Step = Mapping[str, Any]


class Problem:
    """What to tune, and how to run and check it. Further keys of the problem file pass as they are.

    `source` is OpenCL C, a file or a list of files. An array among `buffers` is an input.

    A function names what it needs as its parameters: buffers, sizes, `seed`, `rng`, and for `check`
    also parameters, NAME_before and NAME_expected. `reference` returns the right output, or a
    dictionary of several. `check` returns whether a candidate's outputs are right.
    """

    def __init__(
        self,
        name: str,
        *,
        source: PathName | Sequence[PathName] | None = None,
        parameters: Mapping[str, Iterable[Any] | str],
        buffers: Mapping[str, Array | Mapping[str, Any]] | None = None,
        launches: Step | Sequence[Step] | None = None,
        sizes: Mapping[str, float] | None = None,
        constraints: Sequence[str] | None = None,
        default: Mapping[str, Any] | None = None,
        reference: Callable[..., Any] | Step | Sequence[Step] | None = None,
        check: Callable[..., Any] | None = None,
        **keys: Any,
    ) -> None:
        named: dict[str, Any] = {"name": name, "source": source, "parameters": parameters}
        named |= {"buffers": buffers, "launches": launches, "sizes": sizes}
        named |= {"constraints": constraints, "default": default}
        named |= {"reference": reference, "verify": check}
        #: The problem file's keys, which may be changed between tunings.
        self.keys: dict[str, Any] = {k: v for k, v in named.items() if v is not None} | keys


def buffer(
    fill: Any = None,
    *,
    type: str | DTypeLike | None = None,
    shape: Number | Sequence[Number] | None = None,
    **keys: Any,
) -> dict[str, Any]:
    """A buffer that starts as `fill`: an array, a function, or any fill of the problem file.

    An array brings its own `type` and `shape`. A shape's extents may be expressions over the sizes.
    """
    named = {"fill": fill, "type": type, "shape": shape}
    return {key: value for key, value in named.items() if value is not None} | keys


def output(
    fill: Any = None,
    *,
    expect: Any = None,
    type: str | DTypeLike | None = None,
    shape: Number | Sequence[Number] | None = None,
    **keys: Any,
) -> dict[str, Any]:
    """A buffer that the kernel writes and that is checked, against `expect` if that is given."""
    expected = {} if expect is None else {"expect": expect}
    return buffer(fill, type=type, shape=shape, output=True, **expected, **keys)


def launch(
    kernel: str,
    args: Sequence[Any],
    global_size: Number | Sequence[Number],
    local_size: Number | Sequence[Number] | None = None,
    **keys: Any,
) -> dict[str, Any]:
    """A launch. An argument is a buffer's name, a NumPy scalar, or as in a file: {"int": "n"}."""
    local = {} if local_size is None else {"local": local_size}
    return {"kernel": kernel, "args": args, "global": global_size} | local | keys


def is_source_text(source: Any) -> bool:
    return isinstance(source, str) and re.search(r"[;{}\n]", source) is not None


def compile_problem(problem: Problem, sizes: dict[str, Any]) -> tuple[_core.Problem, Functions]:
    """The library's problem, and the functions that its workers will call."""
    keys = dict(problem.keys)
    functions = Functions()
    files: dict[str, _core.Bytes] = {}
    source = keys.pop("source") if is_source_text(keys.get("source")) else None
    if "buffers" in keys:
        given = keys["buffers"].items()
        keys["buffers"] = {name: _buffer(name, spec, files, functions) for name, spec in given}
    if callable(keys.get("reference")):
        buffers = keys.get("buffers", {}).items()
        outputs = [name for name, spec in buffers if spec.get("output") and "expect" not in spec]
        keys["reference"] = functions.command(keys["reference"], "reference", outputs)
    if callable(keys.get("verify")):
        keys["verify"] = functions.command(keys["verify"], "check", [])
    for key in keys.keys() & {"launches", "setup", "reference"}:
        keys[key] = _with_typed_scalars(keys[key])
    core_problem = _core.Problem(keys["name"], to_json(keys), source, files, sizes)
    functions.add_to(core_problem)
    return core_problem, functions


def _buffer(
    name: str, given: Any, files: dict[str, _core.Bytes], functions: Functions
) -> dict[str, Any]:
    if not isinstance(given, np.ndarray | Mapping):
        raise TypeError(
            f"buffers['{name}'] must be an array, ocltune.buffer(…) or ocltune.output(…)"
        )
    spec: dict[str, Any] = {"fill": given} if isinstance(given, np.ndarray) else dict(given)
    arrays = {key: spec[key] for key in ("fill", "expect") if isinstance(spec.get(key), np.ndarray)}
    example = next(iter(arrays.values()), None)
    if "type" not in spec and example is None:
        raise _core.Error(f"buffers['{name}'] needs a type, or an array to take it from")
    stated = spec.get("type", getattr(example, "dtype", None))
    # NumPy also knows "float" and "int", but as other types than OpenCL's.
    is_opencl_name = isinstance(stated, str) and not re.fullmatch(
        r"u?int(32|64)|float(32|64)", stated
    )
    dtype = None if is_opencl_name else np.dtype(stated)
    spec["type"] = stated if dtype is None else type_name(dtype)
    scalar, lanes = split_type(spec["type"])
    layout = Layout(scalar, (lanes,) if lanes > 1 else ()) if dtype is None else Layout(dtype, ())
    for key, array in arrays.items():
        arrays[key] = raw(converted(array, layout.dtype, f"buffers['{name}'].{key}"))
        spec[key] = f"the {key} array of {name}"
        files[spec[key]] = _core.Bytes(arrays[key])

    element_bytes = scalar.itemsize * lanes
    if "shape" in spec:
        shape = spec.pop("shape")
        layout.extents = list(shape) if isinstance(shape, list | tuple) else [shape]
        # A struct takes several of the library's elements.
        factors = [*layout.extents, max(1, layout.dtype.itemsize // element_bytes)]
        spec["count"] = " * ".join(f"({factor})" for factor in factors)
    elif "image" in spec and "layers" not in spec:
        layout.extents = list(spec["image"])[::-1]
    elif example is not None and not spec.keys() & {"count", "image"}:
        spec["count"] = next(iter(arrays.values())).size // element_bytes
        layout.extents, layout.lanes = list(example.shape), ()
    functions.layouts[name] = layout
    if callable(spec.get("fill")):
        spec["fill"] = functions.command(spec["fill"], "fill", [name])
    return spec


def _with_typed_scalars(steps: Any) -> Any:
    if isinstance(steps, list | tuple):
        return [_with_typed_scalars(step) for step in steps]
    if not isinstance(steps, Mapping):
        return steps
    step = dict(steps)
    if "launches" in step:
        step["launches"] = _with_typed_scalars(step["launches"])
    if isinstance(step.get("args"), list | tuple):
        step["args"] = [_argument(argument) for argument in step["args"]]
    return step


def _argument(argument: Any) -> Any:
    if isinstance(argument, str) or not isinstance(argument, np.generic):
        return argument
    if argument.dtype.kind in "iuf" and abs(float(argument.item())) < 2**63:
        return {type_name(argument.dtype): argument.item()}
    return {"bytes": list(argument.tobytes())}
