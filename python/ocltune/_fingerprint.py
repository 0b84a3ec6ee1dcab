"""Tells whether a Python function has changed, so that stored trials can be trusted."""

import contextlib
import functools
import pickle
import sys
import sysconfig
import types
import uuid
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _core
from ._arrays import raw


def fingerprint(function: Any) -> str:
    """A hash of the function's code, and of the values and the user's functions that it names.

    It is new every time if one of those cannot be described.
    """
    return _core.content_hash(repr(list(_describe(function, {}))).encode())


def _is_installed(module: types.ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return False
    folders = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    file = getattr(module, "__file__", None)
    return file is None or file.startswith(folders)


def _names(code: types.CodeType) -> list[str]:
    inner = [item for item in code.co_consts if isinstance(item, types.CodeType)]
    return [*code.co_names, *(name for item in inner for name in _names(item))]


def _function_parts(function: types.FunctionType) -> list[Any]:
    parts = [function.__code__, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        # A variable that has not been assigned yet has no contents.
        with contextlib.suppress(ValueError):
            parts.append(cell.cell_contents)
    return parts + [function.__globals__.get(name) for name in _names(function.__code__)]


def _members(owner: Any) -> dict[str, Any]:
    members = vars(owner).items()
    return {name: item for name, item in members if not name.startswith("__") or callable(item)}


def _describe(value: Any, seen: dict[int, Any]) -> Iterator[Any]:
    if value is None or isinstance(value, int | float | complex | str | bytes):
        yield value
        return
    if id(value) in seen:
        yield "seen"
        return
    # Holding the value keeps its id from passing to another.
    seen[id(value)] = value
    parts: Any = ()
    if isinstance(value, types.ModuleType):
        yield value.__name__, getattr(value, "__version__", None)
        parts = () if _is_installed(value) else [_members(value)]
    elif isinstance(value, type) and _is_installed(sys.modules.get(value.__module__)):
        yield value.__module__, value.__qualname__
    elif isinstance(value, type):
        parts = [_members(value), value.__bases__]
    elif isinstance(value, types.FunctionType):
        # An installed decorator keeps the user's function in its closure.
        is_installed = _is_installed(sys.modules.get(value.__globals__.get("__name__", "")))
        yield value.__qualname__
        parts = [getattr(value, "__wrapped__", None)] if is_installed else _function_parts(value)
    elif isinstance(value, types.CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        parts = value.co_consts
    elif isinstance(value, types.MethodType):
        parts = [value.__func__, value.__self__]
    elif isinstance(value, functools.partial):
        parts = [value.func, value.args, value.keywords]
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield value.dtype, value.shape, _core.content_hash(raw(value))
    elif isinstance(value, dict):
        parts = value.items()
    elif isinstance(value, list | tuple):
        yield len(value)
        parts = value
    elif isinstance(value, set | frozenset):
        parts = sorted(value, key=repr)
    else:
        # A pickle holds only the names of classes and functions.
        parts = [type(value), getattr(value, "__wrapped__", None)]
        try:
            yield _core.content_hash(pickle.dumps(value))
        except Exception:
            yield uuid.uuid4()
    for part in parts:
        yield from _describe(part, seen)
