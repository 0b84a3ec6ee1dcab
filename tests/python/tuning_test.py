"""ocltune.tune on PoCL."""

import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import pytest

import ocltune
from ocltune import Problem, buffer, launch, output

SOURCE = """
__kernel void scale(__global float* y, __global const float* x, float factor, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = factor * x[i] + FAULT;
}
__kernel void add(__global float* y, __global const float* x, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] += x[i];
}
"""
X = np.arange(60, dtype=np.float32).reshape(6, 10).T


def triple(**changes: Any) -> Problem:
    """Computes 3 * x in two launches. FAULT=1 is wrong."""
    keys = {
        "source": SOURCE,
        "sizes": {"n": X.size},
        "parameters": {"FAULT": [0, 1]},
        "buffers": {"x": X, "y": output(type=np.float32, shape=X.shape)},
        "launches": [
            launch("scale", ["y", "x", np.float32(2), {"int": "n"}], "round_up(n, 4)", 4),
            launch("add", ["y", "x", {"int": "n"}], "round_up(n, 4)", 4),
        ],
    }
    return Problem("triple", **keys | changes)


def statuses(result: ocltune.Result) -> dict[int, str]:
    return {trial["FAULT"]: trial["status"] for trial in result.trials}


def test_a_file_gives_a_winner_a_table_and_a_report(
    examples: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    sizes = {"rows": np.int64(64), "cols": 32}
    result = ocltune.tune(examples / "transpose/transpose.json", budget=3, sizes=sizes)
    assert "3/3 trials" in capsys.readouterr().err
    table = pandas.DataFrame(result.trials)
    assert len(table) == 3 and (table.time_ms > 0).all()
    assert result.best["TILE"] in set(table.TILE) and result.time_ms > 0
    assert result.details["sizes"] == {"rows": 64, "cols": 32}
    assert result.report.startswith("<!DOCTYPE") and "transpose" in result.report
    assert result._repr_html_().count("<") == 2
    assert ocltune.fit(result).details["rows"] == ocltune.fit(table).details["rows"] == 3


def test_a_reference_sees_the_arrays_shape_and_rejects_a_wrong_candidate() -> None:
    def reference(x: np.ndarray) -> np.ndarray:
        assert np.array_equal(x, X) and not x.flags.writeable
        return 3 * x.astype(np.float64)

    result = ocltune.tune(triple(reference=reference, parameters={"FAULT": [1, 0]}))
    assert statuses(result) == {1: "wrong_result", 0: "ok"}
    assert result.best == {"FAULT": 0}


def test_an_expected_array_gives_an_output_its_type() -> None:
    result = ocltune.tune(triple(buffers={"x": X, "y": output(expect=3 * X + 1)}))
    assert statuses(result) == {0: "wrong_result", 1: "ok"}


def test_a_fill_and_a_check_follow_the_sizes() -> None:
    filled = []

    def fill(n: int, seed: int) -> np.ndarray:
        filled.append((n, seed))
        if n not in (60, 7):
            raise ValueError("only the stated sizes are known here")
        return np.random.default_rng().random(n)

    def check(x: np.ndarray, y: np.ndarray, **config: int) -> bool:
        return np.allclose(y, 3 * x + 1) and config["FAULT"] == 1

    buffers = {"x": buffer(fill, type="float", shape="n"), "y": output(type="float", shape="n")}
    problem = triple(buffers=buffers, check=check, check_sizes=[{"n": 7}])
    result = ocltune.tune(problem, workers=2)
    assert statuses(result) == {0: "wrong_result", 1: "ok"}
    assert {"n": 7} in result.details["best"]["checked_sizes"]
    stated = [call for call in filled if call[0] in (60, 7)]
    assert len(set(stated)) == len(stated) < len(filled)


def test_trials_are_reused_until_what_the_reference_names_changes() -> None:
    def tuned(offset: int) -> ocltune.Result:
        return ocltune.tune(triple(reference=lambda x: 3 * x + offset), sanitize=False)

    assert tuned(0).best == {"FAULT": 0}
    assert all(trial["reused"] for trial in tuned(0).trials)
    assert tuned(1).best == {"FAULT": 1}


def test_variants_are_generated_on_request() -> None:
    problem = triple(parameters={"FAULT": [0]}, reference=lambda x: 3 * x, rewrite=True)
    trials = ocltune.tune(problem, budget=3, sanitize=False).trials
    assert any(trial["REWRITE"] != 0 and trial["status"] == "ok" for trial in trials)


def test_without_checks_every_candidate_passes_and_the_result_says_so() -> None:
    result = ocltune.tune(triple(), no_check=True, sanitize=False)
    assert statuses(result) == {0: "ok", 1: "ok"} and "unchecked" in repr(result)


def test_functions_reach_a_launched_worker() -> None:
    x = np.arange(300_000, dtype=np.float32) % 100
    buffers = {"x": x, "y": output(type=np.float32, shape=x.size)}
    problem = triple(sizes={"n": x.size}, buffers=buffers, reference=lambda x: 3 * x)
    result = ocltune.tune(problem, launcher="env", sanitize=False)
    assert statuses(result) == {0: "ok", 1: "wrong_result"}


def test_workers_map_the_callers_one_copy_of_an_array(children: Callable[[], list[int]]) -> None:
    def shared_files(process: int | str) -> set[str]:
        lines = Path(f"/proc/{process}/maps").read_text().splitlines()
        return {line.split()[4] for line in lines if "memfd:ocltune" in line}

    mapped: list[set[str]] = []

    def reference(x: np.ndarray) -> np.ndarray:
        mapped.append(set.union(*map(shared_files, children())))
        return 3 * x[:60]

    x = np.arange(1 << 20, dtype=np.float32)
    buffers = {"x": x, "y": output(type="float", shape=60)}
    ocltune.tune(triple(buffers=buffers, reference=reference), workers=2, sanitize=False)
    assert len(mapped[0]) == 1


def test_an_exception_in_a_reference_keeps_its_traceback(children: Callable[[], list[int]]) -> None:
    def broken_reference(x: np.ndarray) -> None:
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine") as caught:
        ocltune.tune(triple(reference=broken_reference))
    assert traceback.extract_tb(caught.tb)[-1].name == "broken_reference"
    assert not children()


def test_ctrl_c_ends_the_workers_and_the_same_call_resumes(
    children: Callable[[], list[int]], monkeypatch: pytest.MonkeyPatch
) -> None:
    def interrupt_after_a_trial(text: str) -> None:
        if "best" in text:
            os.kill(os.getpid(), signal.SIGINT)

    problem = triple(parameters={"FAULT": [0], "UNUSED": range(6)})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sys.stderr, "write", interrupt_after_a_trial)
        ocltune.tune(problem)
    assert not children()
    trials = ocltune.tune(problem).trials
    assert len(trials) == 6 and trials[0]["reused"]


def test_a_script_needs_no_main_guard(examples: Path) -> None:
    command = [sys.executable, "-B", examples / "python/vector_add.py", "1000"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert printed.count("Using:") == 1 and printed.count("GB/s=") == 5


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"reference": lambda z: z}, ocltune.Error, "asks for 'z'"),
        ({"reference": lambda x: None}, TypeError, "must return an array"),
        ({"reference": lambda x: x[:2]}, ocltune.Error, "12 elements"),
        ({"check": lambda y: None}, TypeError, "returned None"),
        ({"buffers": {"x": [1.0]}}, TypeError, "must be an array"),
        ({"buffers": {"x": X, "y": output()}}, ocltune.Error, "needs a type"),
        ({"buffers": {"x": buffer(X + 0.5, type="int")}}, ocltune.Error, "cannot represent"),
        ({"constraint": "FAULT"}, ocltune.Error, "did you mean 'constraints'"),
    ],
)
def test_a_mistake_is_named(changes: Any, error: Any, words: str) -> None:
    with pytest.raises(error, match=words):
        ocltune.tune(triple(**changes))
