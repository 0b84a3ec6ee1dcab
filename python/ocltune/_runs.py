"""Runs the library's long calls so that Ctrl-C and callbacks behave as they do in plain Python."""

import contextlib
import queue
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from . import _core

PROGRAM = str(Path(__file__).parent / "bin" / "ocltune")
_core.use_parser_program(PROGRAM + "-parse")

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")
_STOP = object()


class Run:
    """One call of the library, on a thread of its own.

    The caller's thread stays in Python, where it hears signals and runs the callbacks. Whatever is
    raised there cancels the library's call, and reaches the caller with its traceback.
    """

    def __init__(self) -> None:
        self.cancellation = _core.Cancellation()
        self._requests: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._is_stopped = False

    def on_caller(self, function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
        """Wraps a callback, so that the library's thread has the caller's thread run it."""

        def forward(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
            if self._is_stopped:
                raise InterruptedError
            self._requests.put(lambda: function(*args, **kwargs))
            answer: Returned = self._answers.get()
            if answer is _STOP:
                raise InterruptedError
            return answer

        return forward

    def wait_for(self, work: Callable[[], Returned], *, has_workers: bool = True) -> Returned:
        """Gives the result of `work`. If it `has_workers`, they have ended in any case."""
        results: list[Returned] = []
        errors: list[Exception] = []

        def carry_out() -> None:
            try:
                results.append(work())
            except Exception as error:
                errors.append(error)
            finally:
                self._requests.put(None)

        thread = threading.Thread(target=carry_out, name="ocltune", daemon=True)
        thread.start()
        try:
            while (request := self._next_request()) is not None:
                self._answers.put(request())
        except BaseException:
            self._is_stopped = True
            self.cancellation.set()
            self._answers.put(_STOP)
            if has_workers:
                thread.join()
            raise
        if errors:
            raise errors.pop()
        return results.pop()

    def _next_request(self) -> Callable[[], Any] | None:
        while True:
            # A signal that another thread receives does not end the wait.
            with contextlib.suppress(queue.Empty):
                return self._requests.get(timeout=0.1)
