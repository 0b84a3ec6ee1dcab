"""A script's source and launch, worked out for one configuration as Kernel Tuner would."""

import math
import operator
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ..problem import is_source_text

Config = dict[str, Any]
Source = str | os.PathLike[str] | Callable[[Config], str]
Size = int | str
ProblemSize = Size | Sequence[Size] | Callable[[Config], Any]
Divisor = Size | Callable[[Config], float] | Iterable[Any] | None

BLOCK_NAMES = ("block_size_x", "block_size_y", "block_size_z")
GRID_NAMES = ("grid_size_x", "grid_size_y", "grid_size_z")
_UNTUNED_BLOCK = (256, 1, 1)
_WORD = re.compile(r"\w+")


def substituted(text: str, config: Mapping[str, Any]) -> str:
    return _WORD.sub(lambda word: str(config.get(word[0], word[0])), text)


def evaluated(value: Any, config: Config) -> Any:
    """A function's result for the configuration, an expression's, or else the value itself."""
    if callable(value):
        return value(dict(config))
    # The text is part of the caller's own script.
    return eval(value, dict(config)) if isinstance(value, str) else value


def block_names(given: Sequence[str] | None, parameters: Iterable[str]) -> list[str]:
    if given is None:
        spellings = {name.lower(): name for name in parameters}
        return [spellings.get(name, name) for name in BLOCK_NAMES]
    if isinstance(given, str) or len(given) > 3 or not all(isinstance(n, str) for n in given):
        raise ValueError("block_size_names must be a list of at most three names")
    return [*given, *BLOCK_NAMES[len(given) :]]


def _read(source: str | os.PathLike[str]) -> str:
    if isinstance(source, str) and is_source_text(source):
        return source.removeprefix("\ufeff")
    return Path(source).read_text(encoding="utf-8-sig", errors="replace")


def _refuse_other_languages(code: str) -> None:
    if "__global__" in re.sub(r"//.*|/\*[\s\S]*?\*/", "", code):
        raise NotImplementedError(
            "the source is CUDA or HIP, and ocltune tunes OpenCL only; use Kernel Tuner for it"
        )
    if "kernel" not in code and "#include" not in code:
        raise NotImplementedError(
            "the source holds no OpenCL kernel; to tune host code, give ocltune.tune a problem "
            "with a `command`, or use Kernel Tuner"
        )


@dataclass
class Kernel:
    name: str
    source: Source | Sequence[Source]
    problem_size: ProblemSize
    divisors: tuple[Divisor, Divisor, Divisor]
    block_names: list[str]
    defines: Mapping[str, Any] | None
    smem_args: Mapping[str, Any] | None
    #: Without `lang`, the source has to show that it is OpenCL.
    lang: str | None
    #: The compiler's options, which may mention parameters too.
    options: str

    def generate(self, config: Config) -> dict[str, Any]:
        """What the library's generated workload asks for."""
        block = self.block(config)
        grid = self._grid(config)
        launch: dict[str, Any] = {
            "source": self._source(config, block, grid),
            "kernel": substituted(self.name, config),
            "global": [groups * size for groups, size in zip(grid, block, strict=True)],
            "local": block,
        }
        if self.smem_args:
            launch["local_bytes"] = int(evaluated(self.smem_args["size"], config))
        return launch

    def block(self, config: Config) -> list[int]:
        return [
            int(config.get(name, untuned))
            for name, untuned in zip(self.block_names, _UNTUNED_BLOCK, strict=True)
        ]

    def _grid(self, config: Config) -> list[int]:
        size = self.problem_size(dict(config)) if callable(self.problem_size) else self.problem_size
        sizes = list(size) if isinstance(size, Iterable) and not isinstance(size, str) else [size]
        if not 1 <= len(sizes) <= 3:
            raise ValueError(f"problem_size has one to three dimensions, not {len(sizes)}")
        grid = []
        for axis, extent in enumerate([*sizes, 1, 1][:3]):
            count = int(evaluated(extent, config)) if isinstance(extent, str) else extent
            divisor = self.divisors[axis]
            if divisor is None:
                divisor = config.get(self.block_names[axis], 1)
            if not hasattr(count, "__index__"):
                raise TypeError(f"problem_size holds integers or strings, not {count!r}")
            grid.append(math.ceil(operator.index(count) / self._divide_by(divisor, config)))
        if min(grid) < 0:
            raise ValueError(f"the grid {grid} is negative for {config}")
        return grid

    def _divide_by(self, divisor: Any, config: Config) -> float:
        if isinstance(divisor, str):
            return int(evaluated(divisor, config))
        if isinstance(divisor, Iterable):
            return math.prod(self._divide_by(factor, config) for factor in divisor)
        return float(evaluated(divisor, config))

    @cached_property
    def _sources(self) -> tuple[str | Callable[[Config], str], dict[str, str]]:
        """The first source, and the text of each further file by its name."""
        sources: Any = self.source if isinstance(self.source, list | tuple) else [self.source]
        first, *others = sources
        if not all(isinstance(other, str | os.PathLike) for other in others):
            raise ValueError("in a list of sources, each after the first must be a file's name")
        included = {os.fspath(other): _read(Path(other)) for other in others}
        return first if callable(first) else _read(first), included

    def _source(self, config: Config, block: list[int], grid: list[int]) -> str:
        first, included = self._sources
        code = first(dict(config)) if callable(first) else first
        if not isinstance(code, str):
            raise TypeError(f"the source's generator must return a string, not {code!r:.60}")
        for name, text in included.items():
            parts = re.split(rf'#\s*include\s*["<]{re.escape(name)}[">]', code)
            code = text.join(parts)
        if self.lang is None:
            _refuse_other_languages(code)

        if self.defines is None:
            names = (*GRID_NAMES, *self.block_names)
            macros = dict(zip(names, grid + block, strict=True)) | config | {"kernel_tuner": 1}
        else:
            macros = {
                name: substituted(value, config)
                if isinstance(value, str)
                else evaluated(value, config)
                for name, value in self.defines.items()
            }
        for name, value in macros.items():
            if not name.isidentifier():
                raise ValueError(f"{name!r} cannot be the name of a macro")
            if "loop_unroll_factor" in name and str(value) == "0":
                # A factor of 0 leaves the choice to the compiler, which would refuse "unroll 0".
                code = re.sub(rf"#[ \t]*pragma[ \t]+unroll[ \t]+{name}\b", "", code)
        return self._prelude(macros, code) + "#line 1\n" + code

    def _prelude(self, macros: Mapping[str, Any], code: str) -> str:
        """Leaves out what nothing mentions, so that such parameters cause no new build."""
        text = " ".join([code, self.options, *map(str, macros.values())])
        may_hide_names = re.search(r"##|#\s*include|-include", text)
        mentioned = set(macros if may_hide_names else _WORD.findall(text))
        lines = [f"#define {name} {value}" for name, value in macros.items() if name in mentioned]
        return "".join(line.replace("\n", "\\\n") + "\n" for line in lines)
