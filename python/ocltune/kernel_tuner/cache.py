"""Kernel Tuner's cache file, which takes a row as soon as it is measured."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._arrays import PathName, to_json

Row = dict[str, Any]
_ERRORS = ("ErrorConfig", "InvalidConfig", "CompilationFailedConfig", "RuntimeFailedConfig")


def _parse(text: str, file: Path) -> dict[str, Any]:
    # A run that was killed leaves the two outer objects open, and perhaps its last line unfinished.
    for whole in (text, text.rstrip(" ,\n") + "}}", text.rpartition("\n")[0].rstrip(" ,\n") + "}}"):
        try:
            content = json.loads(whole)
        except ValueError:
            continue
        if isinstance(content, dict) and isinstance(content.get("cache"), dict):
            return content
    raise ValueError(f"{file} is not a cache of Kernel Tuner; name another file")


class Cache:
    """Rows by configuration. Without a file, it only holds them."""

    def __init__(self, name: PathName | None, header: dict[str, Any]) -> None:
        self.header: dict[str, Any] = json.loads(json.dumps(header, default=_json_value))
        self.rows: dict[str, Row] = {}
        self.file = None if name is None else Path(os.fspath(name).removesuffix(".json") + ".json")
        self._is_open = False
        if self.file is not None and self.file.exists():
            self._read(self.file)

    def key(self, config: Mapping[str, Any]) -> str:
        return ",".join(str(config[name]) for name in self.header["tune_params_keys"])

    def add(self, row: Row) -> None:
        self.rows[self.key(row)] = row
        if self.file is None:
            return
        if not self._is_open:
            self._write(self.file, ",")
            self._is_open = True
            return
        with self.file.open("a", encoding="utf-8") as stream:
            stream.write(_line(self.key(row), row) + ",")

    def close(self) -> None:
        if self.file is not None and self._is_open:
            self.save(self.file)

    def save(self, file: Path) -> None:
        # Kernel Tuner knows a finished file by exactly this ending.
        self._write(file, "}\n}")

    def _write(self, file: Path, ending: str) -> None:
        lines = ",".join(_line(key, row) for key, row in self.rows.items())
        _core.write_file(str(file), f'{to_json(self.header)[:-1]},\n"cache": {{{lines}{ending}')

    def _read(self, file: Path) -> None:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        if not text.strip():
            return
        content = _parse(text, file)
        self.rows = content.pop("cache")
        for key in ("device_name", "kernel_name", "problem_size", "tune_params_keys"):
            ours, theirs = self.header[key], content.get(key, self.header[key])
            if (
                ours not in (None, "callable")
                and np.ravel(ours).tolist() != np.ravel(theirs).tolist()
            ):
                raise ValueError(
                    f"{file} was made for the {key} {theirs!r}, not {ours!r}; name another"
                )
        self.header |= content
        for row in self.rows.values():
            # Older files have the error's name in place of the time.
            errors = [
                value for value in row.values() if isinstance(value, str) and value in _ERRORS
            ]
            if errors:
                row["__error__"] = errors[0]


def _json_value(value: Any) -> Any:
    if callable(value):
        return "callable"
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _line(key: str, row: Row) -> str:
    return f"\n{json.dumps(key)}: {json.dumps(row, default=_json_value)}"
