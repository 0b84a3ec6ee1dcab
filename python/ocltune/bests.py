"""Tuned kernels in an application that uses PyOpenCL."""

import copy
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import PathName, split_type, type_name
from .problem import is_source_text

if TYPE_CHECKING:
    import pyopencl as cl


class Plan:
    """A problem's launches in the best configuration for one device and one set of sizes."""

    def __init__(self, plan: _core.Plan) -> None:
        import pyopencl.array

        self._plan = plan
        self._cl = pyopencl
        self._needs = plan.buffers
        self._accepted: set[tuple[Any, ...]] = set()
        #: The parameters and the defines.
        self.values: dict[str, Any] = plan.values()
        #: Where the configuration was tuned, or why it is the default.
        self.description: str = plan.description()

    def __call__(self, queue: "cl.CommandQueue", /, **buffers: Any) -> "cl.Event":
        """Enqueues the whole plan. Each of `buffers` is a PyOpenCL array, buffer or image."""
        memory, elsewhere = {}, []
        for name, given in buffers.items():
            if isinstance(given, self._cl.array.Array):
                memory[name] = self._memory_of(name, given)
                if given.queue is not queue:
                    elsewhere.append(given)
            elif isinstance(given, self._cl.MemoryObjectHolder):
                memory[name] = given
            else:
                raise TypeError(f"{name} must be on the device: use pyopencl.array.to_device")
        # The queue's own order covers the arrays that belong to it.
        if pending := [event for array in elsewhere for event in array.events]:
            self._cl.enqueue_barrier(queue, wait_for=pending)
        addresses = {name: item.int_ptr for name, item in memory.items()}
        done = self._cl.Event.from_int_ptr(self._plan.enqueue(queue.int_ptr, addresses), False)
        if elsewhere:
            queue.flush()
        for array in elsewhere:
            array.add_event(done)
        return done

    @property
    def tuning(self) -> _core.Tuning:
        """How far the calls have come with `load(..., tune=True)`, and what they now run."""
        return self._plan.tuning()

    def __repr__(self) -> str:
        return f"<ocltune.Plan: {self.description}>"

    def _memory_of(self, name: str, array: Any) -> Any:
        # Checking a layout takes longer than the launch does.
        layout = name, array.dtype, array.shape, array.strides
        if layout not in self._accepted:
            self._check(name, array)
            self._accepted.add(layout)
        if array.offset == 0:
            return array.base_data
        whole: Any = self._cl.Buffer.from_int_ptr(array.base_data.int_ptr)
        return whole.get_sub_region(array.offset, array.nbytes)

    def _check(self, name: str, array: Any) -> None:
        # Structs are held as bytes, and the library itself refuses a name that it does not know.
        wanted, byte_count = self._needs.get(name, ("uchar", 0))
        scalar = split_type(wanted)[0]
        if wanted != "uchar" and split_type(type_name(array.dtype))[0] != scalar:
            raise _core.Error(f"{name} holds {array.dtype}, but the plan takes {wanted} ({scalar})")
        if array.nbytes < max(byte_count, 1):
            raise _core.Error(f"{name} holds {array.nbytes} bytes, but the plan needs {byte_count}")
        if not array.flags.c_contiguous:
            raise _core.Error(f"{name} is not contiguous in C order; pass a copy that is")


class Bests:
    """A file that `ocltune export` or `Result.export` wrote."""

    def __init__(
        self, file: PathName, *, tune: bool = False, cache: PathName | None = None
    ) -> None:
        if cache is not None and not tune:
            raise ValueError("a cache holds the results of tuning, so it needs tune=True")
        self._bests = _core.Bests(os.fspath(file))
        if tune:
            self._bests.enable_tuning("" if cache is None else os.fspath(cache))
        self._pick = ""

    def pick(self, choice: str) -> "Bests":
        """The same file, with plans from a front or from a tuning under a requirement.

        `choice` is "knee", one of the objectives, or a limit such as "power_w < 100".
        """
        picked = copy.copy(self)
        picked._pick = choice
        return picked

    def plan(
        self, source: PathName, device: "cl.Device", problem: str | None = None, /, **sizes: float
    ) -> Plan:
        """Looks up the best configuration. `source` is the OpenCL C that was tuned, or its file.

        The name of the `problem` is needed only where the source does not tell it.
        """
        text = str(source) if is_source_text(source) else Path(source).read_text(encoding="utf-8")
        if problem is None:
            names = sorted(self._bests.names(text))
            if len(names) != 1:
                raise _core.Error(f"name the problem after the device; the file has {names}")
            problem = names[0]
        plan = self._bests.look_up(problem, text, device.int_ptr, sizes, self._pick)
        if plan.why_untuned:
            message = f"{problem} runs in its default configuration: {plan.why_untuned}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return Plan(plan)


def load(file: PathName, *, tune: bool = False, cache: PathName | None = None) -> Bests:
    """Opens a file of bests.

    With `tune`, a plan's first calls try the file's candidates on a device that it was not tuned
    for. The winner is kept in the folder `cache`, or in the user's cache folder.
    """
    return Bests(file, tune=tune, cache=cache)
