"""Progress on one line that rewrites itself, or on a few lines in a log."""

import json
import sys
from typing import Any

_REDRAW_MS = 100
_LOG_MS = 10_000


class ProgressLine:
    def __init__(self, is_shown: bool) -> None:
        is_notebook = "ipykernel" in sys.modules
        # A notebook paints standard error red, as it does warnings.
        self._stream = sys.stdout if is_notebook else sys.stderr
        self._is_shown = is_shown
        self._rewrites = is_notebook or self._stream.isatty()
        self._width = 0
        self._shown_at_ms = 0.0
        self._best_ms: float | None = None

    def update(self, progress_json: str) -> None:
        progress: dict[str, Any] = json.loads(progress_json)
        is_news = progress["latest"] is None or progress["best_ms"] != self._best_ms
        pause_ms = _REDRAW_MS if self._rewrites else _LOG_MS
        if not is_news and progress["elapsed_ms"] < self._shown_at_ms + pause_ms:
            return
        self._shown_at_ms, self._best_ms = progress["elapsed_ms"], progress["best_ms"]
        planned = f"/{max(progress['planned'], progress['done'])}" if progress["planned"] else ""
        line = f"{progress['device']:.48}: {progress['done']}{planned} trials"
        if self._best_ms is not None:
            line += f", best {self._best_ms:.3g} ms"
        if progress["finals"]:
            line += ", finals"
        if self._rewrites:
            self._write("\r" + line.ljust(self._width))
            self._width = len(line)
        else:
            self._write(line + "\n")

    def say(self, sentence: str) -> None:
        self.clear()
        self._write(sentence + "\n")

    def clear(self) -> None:
        if self._width > 0:
            self._write("\r" + " " * self._width + "\r")
        self._width = 0

    def _write(self, text: str) -> None:
        if self._is_shown:
            print(text, end="", file=self._stream, flush=True)
