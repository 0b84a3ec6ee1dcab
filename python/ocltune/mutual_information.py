"""Mutual information between the columns of an alignment."""

import os
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, PathName
from ._runs import Run


def mi(
    alignment: PathName | Array | Sequence[str],
    *,
    apc: bool = False,
    unit: Literal["bits", "nats"] = "bits",
    format: str | None = None,
    device: int | str | None = None,
    store: PathName | None = None,
) -> NDArray[np.float32]:
    """The matrix of mutual information, with each column's entropy on the diagonal.

    `alignment` is a file, a list of aligned sequences, or an array with a row for each sequence.
    An array holds single letters, or integers from 0 to 26. The options are those of `ocltune mi`.
    """
    if unit not in ("bits", "nats"):
        raise _core.Error(f"unit: give 'bits' or 'nats', not {unit!r}")
    if format is not None and not isinstance(alignment, str | os.PathLike):
        raise _core.Error("format is for a file; an array has none")
    selector = "" if device is None else str(device)
    store_file = None if store is None else os.fspath(store)

    def compute() -> _core.Matrix:
        if isinstance(alignment, str | os.PathLike):
            symbols = _core.read_alignment(os.fspath(alignment), format)
        else:
            symbols = _from_array(np.asarray(alignment))
        return _core.mutual_information(symbols, selector, store_file, apc, unit == "nats")

    return np.asarray(Run().wait_for(compute, has_workers=False))


def _from_array(array: Array) -> _core.Alignment:
    if array.dtype.kind in "SUO" and array.ndim in (1, 2):
        rows = ["".join(np.atleast_1d(row)) for row in array.astype(str).tolist()]
        return _core.parse_alignment("".join(f">row{i}\n{row}\n" for i, row in enumerate(rows)))
    if array.dtype.kind not in "biu" or array.ndim != 2:
        raise _core.Error(
            "an alignment is a two-dimensional array of integers or letters, "
            f"not {array.dtype} of shape {array.shape}"
        )
    if array.size > 0 and not 0 <= array.min() <= array.max() < _core.symbol_count:
        raise _core.Error(
            f"an alignment's integers run from 0 to {_core.symbol_count - 1}, but these run from "
            f"{array.min()} to {array.max()}; for character codes, pass array.view('S1')"
        )
    return _core.Alignment(np.ascontiguousarray(array, dtype=np.uint8))
