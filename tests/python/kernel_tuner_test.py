"""tune_kernel and run_kernel on PoCL."""

import inspect
import json
import os
import re
import signal
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np
import pytest

import ocltune
from ocltune import run_kernel, tune_kernel

N = 1000
X = np.arange(N, dtype=np.float32)
ARGUMENTS = [np.zeros_like(X), X, np.int32(N)]
ANSWER = [2 * X, None, None]
DOUBLE = """
#ifndef FAULT
#define FAULT 0
#endif
__kernel void twice(__global float* y, __global float* x, int n) {
  int i = get_global_id(0);
#if FAULT == 3
#error no such variant
#endif
  if (i < n + (FAULT == 2)) y[i] += 2 * x[min(i, n - 1)] + (FAULT == 1);
  if (FAULT == 2 && i == 0) y[n] = 1;
}
"""


def tune(parameters: dict[str, Any], source: Any = DOUBLE, **options: Any) -> Any:
    return tune_kernel("twice", source, N, ARGUMENTS, parameters, **{"quiet": True} | options)


def configs(rows: list[dict[str, Any]], names: Any) -> list[tuple[Any, ...]]:
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize("name", ["tune_kernel", "run_kernel"])
def test_the_calls_take_kernel_tuners_arguments(name: str) -> None:
    def arguments(package: Any) -> list[tuple[str, Any]]:
        parameters = inspect.signature(getattr(package, name)).parameters.values()
        return [(one.name, one.default) for one in parameters]

    assert arguments(ocltune) == arguments(kernel_tuner)


def test_rows_are_kernel_tuners_and_it_reads_the_cache(capsys: pytest.CaptureFixture[str]) -> None:
    parameters = {"block_size_x": [8, 16, 1 << 20], "unused": [1, 2]}
    options = {
        "restrictions": ["block_size_x > 8 or unused == 1"],
        "answer": ANSWER,
        "iterations": 3,
        "metrics": {"rate": lambda row: N / row["time"], "again": "2 * rate"},
    }
    rows, env = tune(parameters, cache="results", quiet=False, **options)
    assert "block_size_x=16, unused=2, time=" in capsys.readouterr().out
    theirs, their_env = kernel_tuner.tune_kernel(
        "twice", DOUBLE, N, ARGUMENTS, parameters, **options
    )
    assert configs(rows, parameters) == sorted(configs(theirs, parameters))
    assert set(rows[0]) == set(theirs[0])
    assert set(env) >= set(their_env)
    assert env["device_name"] == their_env["device_name"]
    assert env["best_config"] in rows
    for row in rows:
        assert len(row["times"]) == 3
        assert row["time"] == pytest.approx(np.mean(row["times"]))
        assert row["again"] == pytest.approx(2 * N / row["time"])

    assert len(json.loads(Path("results.json").read_text())["cache"]) == 3
    read_back, _ = kernel_tuner.tune_kernel(
        "twice", DOUBLE, N, ARGUMENTS, parameters, cache="results.json", **options
    )
    assert sorted(configs(read_back, ["time"])) == sorted(configs(rows, ["time"]))


def test_bad_candidates_get_an_error_and_do_not_win() -> None:
    with pytest.warns(RuntimeWarning, match="3 of 4 configurations failed"):
        rows, env = tune({"block_size_x": [8], "FAULT": [1, 0, 2, 3]}, answer=ANSWER)
    errors = [row.get("__error__") for row in rows]
    assert errors == ["RuntimeFailedConfig", None, "RuntimeFailedConfig", "CompilationFailedConfig"]
    assert "wrong_result" in rows[0]["error_detail"]
    assert "past the end" in rows[2]["error_detail"]
    assert env["best_config"]["FAULT"] == 0


def test_the_tolerance_is_that_of_allclose() -> None:
    # This passes atol + 1e-5 * |value|, and neither part alone.
    near = [(2 * X.astype(np.float64)) * (1 + 8e-6) + 0.008, None, None]
    assert tune({"block_size_x": [8]}, answer=near, atol=0.01)[1]["best_config"]["time"] > 0
    with pytest.raises(RuntimeError, match="verification"):
        tune({"block_size_x": [8]}, answer=near, atol=0.001)


def test_without_an_answer_a_row_that_differs_is_timed_and_marked() -> None:
    prefers_fault = {"metrics": {"cost": lambda row: 2.0 - row["FAULT"]}, "objective": "cost"}
    with pytest.warns(RuntimeWarning, match="1 of 2 configurations differ"):
        rows, env = tune({"block_size_x": [8], "FAULT": [0, 1]}, **prefers_fault)
    assert [row["output_differs"] for row in rows] == [False, True]
    assert all(row["time"] > 0 and "__error__" not in row for row in rows)
    assert env["best_config"] is rows[0]


def test_verify_and_a_maximised_objective_choose_the_winner() -> None:
    def verify(answer: list[Any], outputs: list[Any], atol: float) -> bool:
        assert outputs[1:] == [None, None] and atol == 0.5
        return bool(outputs[0].sum() == answer[0])

    with pytest.warns(RuntimeWarning, match="verify rejected"):
        _, env = tune(
            {"block_size_x": [8], "FAULT": [0, 1], "gain": [1, 5, 3]},
            answer=[2 * X.sum(), None, None],
            verify=verify,
            atol=0.5,
            metrics={"worth": lambda row: row["gain"] + 10 * row["FAULT"]},
            objective="worth",
            objective_higher_is_better=True,
        )
    assert configs([env["best_config"]], ["FAULT", "gain"]) == [(0, 5)]


def test_a_full_cache_is_not_measured_again_under_another_objective() -> None:
    parameters = {"block_size_x": [8], "gain": [1, 3, 2]}
    first, _ = tune(parameters, cache="gains")
    again, env = tune(parameters, cache="gains", metrics={"fitness": "gain"}, objective="fitness")
    assert configs(again, ["times"]) == configs(first, ["times"])
    assert env["best_config"]["fitness"] == 3


def test_a_generator_takes_values_of_any_kind() -> None:
    def generate(config: dict[str, Any]) -> str:
        return DOUBLE.replace("int i", f"{config['index']} i") if config["is_on"] else DOUBLE

    parameters = {"width": np.array([8, 16]), "index": ["const int"], "is_on": [True, False]}
    rows, _ = tune(
        parameters,
        generate,
        block_size_names=["width"],
        restrictions=lambda config: config["is_on"] or config["width"] == 8,
        answer=ANSWER,
    )
    assert json.dumps(configs(rows, parameters)) == json.dumps(
        [(8, "const int", True), (8, "const int", False), (16, "const int", True)]
    )


@pytest.mark.parametrize("restriction", [lambda p: p["p"] > 1, lambda p: p > 1])
def test_a_restriction_may_share_its_argument_with_a_parameter(restriction: Any) -> None:
    rows, _ = tune({"block_size_x": [8], "p": [1, 2]}, restrictions=restriction)
    assert [row["p"] for row in rows] == [2]


def test_a_strategy_keeps_to_its_budget() -> None:
    with pytest.warns(UserWarning, match="popsize"):
        rows, env = tune(
            {"block_size_x": [8], "unused": list(range(50))},
            strategy="genetic_algorithm",
            strategy_options={"max_fevals": 6, "popsize": 4},
        )
    assert len(set(configs(rows, ["unused"]))) == len(rows) == 6
    assert env["best_config"] in rows


SHAPE = """
__kernel void shape(__global int* out) {
  for (int axis = 0; axis < 3; ++axis) {
    out[axis] = get_num_groups(axis);
    out[3 + axis] = get_local_size(axis);
  }
}
"""


@pytest.mark.parametrize(
    ("size", "divisors", "groups"),
    [
        (9, {}, [3, 1, 1]),
        ((9, "5 * tile", np.int64(2)), {}, [3, 8, 2]),
        (lambda p: (p["tile"], 4), {"grid_div_x": []}, [3, 2, 1]),
        ((25, 8), {"grid_div_x": ["block_size_x", "tile"], "grid_div_y": "tile / 2"}, [3, 8, 1]),
        ((9, 9, 9), {"grid_div_x": lambda p: p["tile"] / 2, "grid_div_z": 4}, [6, 5, 3]),
    ],
)
def test_the_grid_has_kernel_tuners_forms(size: Any, divisors: Any, groups: list[int]) -> None:
    config = {"block_size_x": 4, "block_size_y": 2, "tile": 3}
    (shape,) = run_kernel("shape", SHAPE, size, [np.zeros(6, np.int32)], config, **divisors)
    assert shape.tolist() == [*groups, 4, 2, 1]


def test_run_kernel_takes_files_defines_options_and_local_memory() -> None:
    Path("scale.h").write_text("#define SCALE (FACTOR * EXTRA)\n")
    Path("main.cl").write_text("""
        #include "scale.h"
        __kernel void copy_4(__global float* y, __local float* tile, float offset) {
          tile[get_local_id(0)] = y[get_global_id(0)];
          barrier(CLK_LOCAL_MEM_FENCE);
          y[get_global_id(0)] = SCALE * tile[WIDTH - 1 - get_local_id(0)] + offset;
        }""")
    y = np.arange(8, dtype=np.float32).reshape(2, 4)
    result, offset = run_kernel(
        "copy_4",
        [Path("main.cl"), "scale.h"],
        8,
        [y, np.float32(1)],
        {"block_size_x": 4},
        defines={"FACTOR": lambda config: config["block_size_x"] // 2, "WIDTH": "block_size_x"},
        compiler_options=["-DEXTRA=5"],
        smem_args={"size": lambda config: 4 * config["block_size_x"]},
    )
    assert np.array_equal(result, 10 * y[:, ::-1] + 1)
    assert offset == 1 and y[0, 0] == 0


def test_run_kernel_reports_a_build_log_and_a_wrong_argument_list() -> None:
    with pytest.raises(RuntimeError, match="no such variant"):
        run_kernel("twice", DOUBLE, N, ARGUMENTS, {"FAULT": 3})
    with pytest.raises(RuntimeError, match="takes 3 arguments"):
        run_kernel("twice", DOUBLE, N, ARGUMENTS[:2], {})
    with pytest.raises(RuntimeError, match="of double"):
        run_kernel("twice", DOUBLE, N, [X, X.astype(float), np.int32(N)], {})
    with pytest.raises(RuntimeError, match="given as float"):
        run_kernel("twice", DOUBLE, N, [X, X, np.float32(N)], {})


def test_an_exception_in_a_callback_keeps_its_traceback(children: Callable[[], list[int]]) -> None:
    def broken_verify(answer: Any, outputs: Any) -> bool:
        assert children()
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine") as caught:
        tune({"block_size_x": [8, 16]}, verify=broken_verify)
    assert traceback.extract_tb(caught.tb)[-1].name == "broken_verify"
    assert not children()


def test_ctrl_c_loses_no_row(
    children: Callable[[], list[int]], capsys: pytest.CaptureFixture[str]
) -> None:
    seen = {}

    def interrupt_at_the_third(row: dict[str, Any]) -> int:
        seen[row["unused"]] = row["time"]
        if len(seen) == 3:
            os.kill(os.getpid(), signal.SIGINT)
        return 0

    parameters = {"block_size_x": [8], "unused": list(range(8))}
    with pytest.raises(KeyboardInterrupt):
        tune(parameters, metrics={"none": interrupt_at_the_third})
    assert not children()
    (cache,) = re.findall("cache='(.*)'", capsys.readouterr().err)
    rows, _ = tune(parameters, cache=cache)
    os.remove(cache)
    assert len(rows) == 8 and len(seen) == 3
    assert {row["unused"]: row["time"] for row in rows}.items() >= seen.items()


def write_cache(times: dict[tuple[int, int], float]) -> None:
    """It is left open in mid-row, as a killed run leaves it."""
    header = {"device_name": "A GPU", "kernel_name": "twice", "problem_size": N}
    lines = [
        f'"{a},{b}": ' + json.dumps({"a": a, "b": b, "time": time, "benchmark_time": 1000})
        for (a, b), time in times.items()
    ]
    opening = json.dumps(header | {"tune_params_keys": ["a", "b"]})[:-1] + ', "cache": {\n'
    Path("gpu.json").write_text(opening + ",\n".join([*lines, '"99,99": {"a": 9']))


def test_simulation_takes_every_time_from_the_cache() -> None:
    write_cache({(a, b): 1 + (a - 5) ** 2 + (b - 2) ** 2 for a in range(8) for b in range(8)})
    parameters = {"a": range(8), "b": range(8)}
    simulated = {"source": "", "cache": "gpu.json", "simulation_mode": True}
    rows, env = tune(parameters, restrictions=[lambda a, b: a != b, "a in {1, 5}"], **simulated)
    assert len(rows) == 14 and env["device_name"] == "A GPU"
    assert configs([env["best_config"]], ["a", "b", "time"]) == [(5, 2, 1)]
    rows, env = tune(parameters, strategy="pso", strategy_options={"max_fevals": 25}, **simulated)
    assert len(rows) == 25 and env["best_config"]["time"] <= 2
    rows, _ = tune(parameters, strategy="mls", strategy_options={"time_limit": 5}, **simulated)
    assert len(rows) == 5
    with pytest.raises(ValueError, match="the cache lacks"):
        tune({"a": [1], "b": [8]}, **simulated)


def test_a_cache_of_something_else_is_left_alone() -> None:
    write_cache({(1, 1): 1})
    Path("notes.json").write_text('{"mine": 1}')
    before = Path("gpu.json").read_text()
    with pytest.raises(ValueError, match="device_name 'A GPU'"):
        tune({"a": [1], "b": [1]}, cache="gpu.json")
    with pytest.raises(ValueError, match="not a cache"):
        tune({"a": [1]}, cache="notes.json")
    assert Path("gpu.json").read_text() == before
    assert Path("notes.json").read_text() == '{"mine": 1}'


def test_several_objectives_give_their_front_on_the_device_and_from_the_cache() -> None:
    options = {
        "metrics": {"cost": "abs(ways - 2)", "width": lambda row: row["ways"] % 4},
        "objectives": {"cost": False, "width": True},
        "cache": "cache.json",
    }
    for more in ({}, {"simulation_mode": True}, {"simulation_mode": True, "strategy": "nsga2"}):
        rows, env = tune({"block_size_x": [8], "ways": [1, 2, 3, 4]}, **options, **more)
        assert [row["ways"] for row in env["best_config"]] == [2, 3]
        assert sorted(row["ways"] for row in rows if row.get("optimal")) == [2, 3]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"lang": "CUDA"}, NotImplementedError, "use Kernel Tuner"),
        ({"source": "__global__ void twice() {}"}, NotImplementedError, "CUDA"),
        ({"observers": [object()]}, NotImplementedError, "metrics"),
        ({"cmem_args": {"w": X}}, NotImplementedError, "arguments"),
        ({"texmem_args": {"w": X}}, NotImplementedError, "image"),
        ({"parallel": True}, NotImplementedError, "ocltune.tune"),
        ({"objectives": {"time": False, "cost": False}}, ValueError, "metrics"),
        ({"strategy": "best"}, ValueError, "bayes_opt"),
        ({"strategy_options": {"max_feval": 3}}, ValueError, "max_fevals"),
        ({"objective": "GB/s"}, ValueError, "metrics"),
        ({"answer": [X[:5], None, None]}, ValueError, "5 elements"),
        ({"answer": [X]}, TypeError, "as long as"),
        ({"restrictions": ["blocksize > 1"]}, NameError, "blocksize"),
        ({"device": 99}, ValueError, "no device 99"),
        ({"source": "missing.cl"}, FileNotFoundError, "missing.cl"),
    ],
)
def test_what_cannot_be_honoured_is_refused(options: Any, error: Any, words: str) -> None:
    with pytest.raises(error, match=words):
        tune({"block_size_x": [8]}, **options)


def test_an_array_in_fortrans_order_reaches_the_kernel_as_it_lies_in_memory() -> None:
    source = "kernel void count(global int* y) { y[get_global_id(0)] *= get_global_id(0); }"
    matrix = np.asfortranarray(np.arange(1, 7, dtype=np.int32).reshape(2, 3))
    right = matrix * np.arange(6, dtype=np.int32).reshape(3, 2).T
    (result,) = run_kernel("count", source, 6, [matrix], {"block_size_x": 1}, quiet=True)
    assert np.array_equal(result, right)
    answer = [np.ascontiguousarray(right)]
    _, env = tune_kernel("count", source, 6, [matrix], {"block_size_x": [1]}, answer=answer)
    assert env["best_config"]["block_size_x"] == 1
