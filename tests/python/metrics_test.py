"""Energy from Python, with a fake of the processor's meter."""

import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest
from kernel_tuner.observers.nvml import NVMLObserver

import ocltune

SOURCE = """
kernel void twice(global float* y, global const float* x) {
  y[get_global_id(0)] = 2 * x[get_global_id(0)];
}
"""
X = np.arange(256, dtype=np.float32)


@pytest.fixture(autouse=True)
def _package_of_50_watts(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    zone = tmp_path / "class/powercap/intel-rapl:0"
    zone.mkdir(parents=True)
    (zone / "name").write_text("package-0\n")
    (zone / "max_energy_range_uj").write_text(f"{2**38}\n")
    monkeypatch.setenv("OCLTUNE_SYSFS", str(tmp_path))
    done = threading.Event()

    def update() -> None:
        (zone / "next").write_text(str(time.monotonic_ns() // 20 % 2**38))
        (zone / "next").replace(zone / "energy_uj")

    def count() -> None:
        while not done.wait(0.001):
            update()

    update()
    counter = threading.Thread(target=count)
    counter.start()
    yield
    done.set()
    counter.join()


def tune(**options: Any) -> Any:
    parameters = options.pop("parameters", {"block_size_x": [32, 64]})
    arguments = [np.zeros_like(X), X]
    return ocltune.tune_kernel("twice", SOURCE, 256, arguments, parameters, quiet=True, **options)


def test_the_nvml_observer_gives_energy_which_a_cache_keeps(tmp_path: Path) -> None:
    cache = tmp_path / "cache.json"
    tune(cache=cache)
    options = {"observers": [NVMLObserver(["nvml_energy", "nvml_power"])], "cache": cache}
    rows, env = tune(objective="nvml_energy", **options)
    for row in rows:
        assert row["nvml_power"] == pytest.approx(50, rel=0.5)
        assert row["nvml_energy"] == pytest.approx(row["nvml_power"] * row["time"] / 1000)
    assert env["best_config"] in rows
    again, _ = tune(**options)
    assert [row["nvml_energy"] for row in again] == [row["nvml_energy"] for row in rows]
    assert ocltune.explain(cache, objective="nvml_energy")["objective"] == "nvml_energy"


def test_what_would_need_other_sensors_or_a_setting_is_refused() -> None:
    with pytest.raises(NotImplementedError, match="temperature"):
        tune(observers=[ocltune.kernel_tuner.NVMLObserver(["nvml_power", "temperature"])])
    with pytest.raises(NotImplementedError, match="changes no clock"):
        tune(parameters={"nvml_gr_clock": [900, 1200]})


def test_a_result_brings_its_metrics_to_a_model(tmp_path: Path) -> None:
    problem = ocltune.Problem(
        name="twice",
        source=SOURCE,
        parameters={"GROUP": [32, 64]},
        buffers={"y": ocltune.output(np.zeros_like(X)), "x": X},
        launches=[{"kernel": "twice", "args": ["y", "x"], "global": [256], "local": ["GROUP"]}],
    )
    result = ocltune.tune(problem, metrics=["power_w"], store=tmp_path / "s.db", sanitize=False)
    for trials in (result, result.trials):
        details = ocltune.fit(trials, objective="power_w").details
        assert (details["objective"], details["rows_with_cost"]) == ("power_w", 2)


def test_an_application_passes_its_buffers_in_the_winners_type(tmp_path: Path) -> None:
    example = Path(__file__).parents[2] / "examples/precision/precision"
    limit = "error < 1e-3"
    problem = ocltune.Problem(
        name="logistic",
        source=example.with_suffix(".cl"),
        parameters={"REAL": ["float", "half"], "NATIVE": [0]},
        buffers={
            "x": ocltune.buffer(X / 256, stored_as="REAL"),
            "y": ocltune.output(type="float", shape=256, stored_as="REAL"),
        },
        launches=[{"kernel": "logistic", "args": ["x", "y", {"int": 32}], "global": [32]}],
    )
    store = tmp_path / "s.db"
    result = ocltune.tune(problem, objective="-error", require=limit, store=store, sanitize=False)
    assert result.best == {"REAL": "half", "NATIVE": 0}
    result.export(tmp_path / "bests.json")

    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    bests = ocltune.load(tmp_path / "bests.json").pick(limit)
    plan = bests.plan(example.with_suffix(".cl"), queue.device)
    x = cl_array.to_device(queue, (X / 256).astype(np.float16))
    y = cl_array.empty_like(x)
    plan(queue, x=x, y=y).wait()
    np.testing.assert_allclose(y.get(), 1 / (1 + np.exp(-X / 256)), rtol=1e-3)
