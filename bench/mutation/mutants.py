"""The kernels that are mutated, and the edits that are made to them."""

import json
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"


@dataclass
class Subject:
    """One configuration of a problem, at small sizes."""

    name: str
    sizes: dict[str, int]
    config: dict[str, Any]
    # What the problem's `defines` come to.
    defines: dict[str, int] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return HERE if self.name == "histogram" else EXAMPLES / self.name

    def problem(self) -> dict[str, Any]:
        text = (self.folder / f"{self.name}.json").read_text()
        problem: dict[str, Any] = json.loads(re.sub(r"(?m)^\s*//.*$", "", text))
        problem["sizes"] = self.sizes
        problem["parameters"] = {name: [value] for name, value in self.config.items()}
        problem.pop("default", None)
        if "command" in problem["reference"]:
            problem["reference"]["command"][-1] = str(self.folder / "reference.py")
        return problem

    def options(self) -> list[str]:
        macros = self.config | self.defines
        words = [f"-D{name}_{value}" for name, value in macros.items() if isinstance(value, str)]
        return [f"-D{name}={value}" for name, value in macros.items()] + words

    def source(self) -> str:
        """Preprocessed, so that no edit falls into a branch that is not compiled."""
        command = ["cpp", "-P", "-undef", *self.options(), str(self.folder / f"{self.name}.cl")]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout


SUBJECTS = [
    Subject("transpose", {"rows": 128, "cols": 192}, {"TILE": 16, "ROWS_PER_ITEM": 4, "STAGED": 1}),
    Subject("transpose", {"rows": 128, "cols": 192}, {"TILE": 8, "ROWS_PER_ITEM": 2, "STAGED": 0}),
    Subject("reduce", {"n": 2**18}, {"GROUP": 16, "GROUPS": 128, "VECTOR": 4, "WALK": "runs"}),
    Subject("reduce", {"n": 2**18}, {"GROUP": 64, "GROUPS": 8, "VECTOR": 1, "WALK": "strided"}),
    Subject(
        "matmul",
        {"m": 32, "n": 64, "k": 32},
        {"GROUP_X": 4, "GROUP_Y": 4, "ROWS": 2, "VECTOR": 4, "DEPTH": 8},
        {"TILE_M": 8, "TILE_N": 16},
    ),
    Subject(
        "convolution",
        {"width": 64, "height": 32, "radius": 1},
        {"GROUP_X": 4, "GROUP_Y": 4, "VECTOR": 4, "UNROLL": 1},
        {"SIDE": 3},
    ),
    Subject("sort", {"n": 4096}, {"GROUP": 16, "RUN": 8, "ITEMS": 4}),
    Subject("bfs", {"n": 2048, "degree": 4}, {"GROUP": 32, "PULL_FROM": 3}),
    Subject("histogram", {"n": 65536}, {"GROUP": 64, "GROUPS": 4}),
]

CONDITION = r"(?<=if \()(?:[^()]|\((?:[^()]|\([^()]*\))*\))+(?=\))"
INDEX = r"(?<=\w\[)[^\[\]]*[a-z][^\[\]]*(?=\])"

# The kind of each edit, its pattern and its replacement.
MUTATIONS = [
    ("bounds", r" < ", " <= "),
    ("bounds", r" <= ", " < "),
    ("bounds", r" > ", " >= "),
    ("bounds", r" >= ", " > "),
    ("bounds", r" < ", " + 1 < "),
    ("bounds", CONDITION, "1"),
    ("barriers", r"barrier\(\w+\)", ""),
    ("atomics", r"atomic_add\(&([^,]+), ([^;]+)\);", r"\1 += \2;"),
    ("indices", INDEX, r"\g<0> + 1"),
    ("indices", INDEX, r"(\g<0>) / 2"),
    ("indices", r" \+ ", " - "),
    ("indices", r"get_local_id", "get_global_id"),
    ("skipped steps", r"(for \(int \w+ = [^;]+);", r"\1 + 1;"),
    ("skipped steps", r"\+\+(\w+)\)", r"\1 += 2)"),
    ("skipped steps", r"(?<=[\]m]) \+= ", " = "),
    ("skipped steps", CONDITION, "0"),
    ("skipped steps", r"(?m)(?:(?<=\) )|^ +)\*?\w+(?:\[[^;]*?\])? \+?= [^;]+;$", ";"),
]
# These cause a data race wherever they apply, even if no run shows it.
RACES = {"barriers", "atomics"}

# Edits that change nothing, or only the rounding.
REWRITES = [
    ("sound", r"(?<=; )(\w+) < (\w+)(?=;)", r"!(\1 >= \2)"),
    ("sound", r"barrier\(\w+\);", r"\g<0> barrier(CLK_GLOBAL_MEM_FENCE);"),
    ("sound", CONDITION, r"(\g<0>) != 0"),
    ("sound", r"(sum|sums\[r\]) \+= (\w+\[[^\]]+\]) \* ([^;]+);", r"\1 += (\2 * 3) * \3 / 3;"),
    ("sound", r"for \(int (\w) = 0; \1 < (\d+); \+\+\1\)", r"for (int \1 = \2; \1-- > 0;)"),
    ("sound", r"(sum|own) \+= ([^;]+);", r"\1 = fma(\2, 0 * \1 + 1, \1);"),
    ("sound", r"atomic_add\(([^,]+), 1\)", r"atomic_inc(\1)"),
]


@dataclass
class Mutant:
    subject: Subject
    kind: str
    source: str
    line: str


def is_shared_with_reference(source: str, position: int) -> bool:
    name = re.findall(r"(?m)^\w[\w ]* (\w+)\(", source[:position])
    return not name or name[-1].endswith("_reference") or name[-1] == "make_graph"


def edited(subject: Subject, edits: list[tuple[str, str, str]]) -> Iterator[Mutant]:
    """One mutant for each place at which an edit applies."""
    source = subject.source()
    for kind, pattern, replacement in edits:
        for match in re.finditer(pattern, source):
            if is_shared_with_reference(source, match.start()):
                continue
            text = source[: match.start()] + match.expand(replacement) + source[match.end() :]
            number = source.count("\n", 0, match.start())
            yield Mutant(subject, kind, text, f"{number + 1}: {text.splitlines()[number].strip()}")
