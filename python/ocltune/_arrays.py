"""NumPy's arrays and types as the library takes them."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Array = NDArray[Any]
PathName = str | os.PathLike[str]

_SCALARS = {
    "char": np.int8,
    "uchar": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "half": np.float16,
    "float": np.float32,
    "double": np.float64,
}
_NAMES = {np.dtype(scalar): name for name, scalar in _SCALARS.items()}


def split_type(name: str) -> tuple[np.dtype[Any], int]:
    """The scalar and the stored lanes of an OpenCL type such as "float4"."""
    scalar = name.rstrip("0123456789")
    if scalar not in _SCALARS:
        raise _core.Error(f"'{name}' is not an OpenCL type; use one such as float or int4")
    lanes = int(name[len(scalar) :] or 1)
    return np.dtype(_SCALARS[scalar]), 4 if lanes == 3 else lanes


def type_name(dtype: np.dtype[Any]) -> str:
    """The OpenCL type that holds a NumPy type. A struct of mixed members is held as bytes."""
    if dtype.hasobject or dtype.kind in "UMm" or not dtype.isnative:
        raise TypeError(f"a kernel cannot read {dtype}; convert it to plain native numbers")
    if dtype.kind == "c":
        return type_name(np.dtype(f"f{dtype.itemsize // 2}")) + "2"
    members = [dtype[name] for name in dtype.names or ()]
    if len(set(members)) == 1 and sum(member.itemsize for member in members) == dtype.itemsize:
        return type_name(members[0].base)
    if dtype.kind == "f" and dtype not in _NAMES:
        raise TypeError(f"OpenCL has no type for {dtype}; convert it to float64")
    return _NAMES.get(dtype, "uchar")


def raw(array: Array) -> Array:
    """The elements in C order, as bytes. A contiguous array is not copied."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def as_array(content: _core.Bytes, dtype: np.dtype[Any]) -> Array:
    """A read-only view of the library's bytes."""
    return np.asarray(content).view(dtype)


def converted(values: Any, dtype: np.dtype[Any], place: str) -> Array:
    """`values` as `dtype`. Real numbers may be rounded, but nothing else may be lost."""
    array = np.asarray(values)
    if array.dtype == dtype:
        return array
    if array.dtype.kind == "c" and dtype.kind == "f":
        array = np.ascontiguousarray(array).view(array.real.dtype)
    elif array.dtype.names is not None and dtype.names is None:
        array = raw(array).view(split_type(type_name(array.dtype))[0])
    elif array.dtype.kind not in "biufc":
        raise TypeError(f"{place}: expected numbers, but got {values!r:.60}")
    with np.errstate(invalid="ignore"):
        result = array.astype(dtype, copy=False)
    if dtype.kind in "biu" and not np.array_equal(result, array):
        raise _core.Error(f"{place}: it holds values that {dtype} cannot represent")
    return result


def plain(value: Any) -> Any:
    """NumPy's numbers, ranges and paths as Python's plain values, for JSON."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"expected a number, a string or a list, but got {value!r:.60}")


def to_json(value: Any) -> str:
    return json.dumps(value, default=plain)
