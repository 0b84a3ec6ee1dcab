"""Plans on PyOpenCL's queues, which use a loader of their own."""

import runpy
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
import pytest

import ocltune

SOURCE = """
__kernel void twice(__global float* next, __global const float* now) {
  next[get_global_id(0)] = 2 * now[get_global_id(0)] + 1;
}"""


def doubling(reference: Any) -> ocltune.Problem:
    step = ocltune.launch("twice", ["spare", "x"], "n", "GROUP")
    return ocltune.Problem(
        "doubling",
        source=SOURCE,
        sizes={"n": 64},
        parameters={"GROUP": [1]},
        buffers={
            "x": ocltune.output("random", type="float", shape="n"),
            "spare": ocltune.buffer(type="float", shape="n", scratch=True),
        },
        launches={"for": "i", "in": "range(3)", "launches": [step], "swap": ["x", "spare"]},
        reference=reference,
    )


@pytest.fixture(scope="module")
def queue() -> cl.CommandQueue:
    return cl.CommandQueue(cl.create_some_context(interactive=False))


@pytest.fixture(scope="module")
def bests(tmp_path_factory: pytest.TempPathFactory) -> ocltune.Bests:
    folder = tmp_path_factory.mktemp("bests")
    # The second version of the problem takes the place of the first.
    for reference in (lambda x: 8 * x + 7, lambda x: 7 + 8 * x):
        ocltune.tune(doubling(reference), store=folder / "store.db").export(folder / "bests.json")
    return ocltune.load(folder / "bests.json")


def test_a_plan_with_a_loop_runs_on_arrays_slices_and_buffers(
    bests: ocltune.Bests, queue: cl.CommandQueue
) -> None:
    plan = bests.plan(SOURCE, queue.device, n=256)
    assert plan.values == {"GROUP": 1}
    x = cl_array.zeros(queue, 512, np.float32)
    plan(queue, x=x[256:])
    plan(queue, x=x.data).wait()
    plan(cl.CommandQueue(queue.context), x=x)
    assert x.get().tolist() == [63] * 256 + [7] * 256


def test_memory_that_does_not_fit_is_refused(bests: ocltune.Bests, queue: cl.CommandQueue) -> None:
    plan = bests.plan(SOURCE, queue.device, "doubling", n=256)
    x = cl_array.zeros(queue, 512, np.float32)
    for given, words in [
        ({"x": x.astype(np.int32)}, "takes float"),
        ({"x": x[:100]}, "needs 1024"),
        ({"x": x[::2]}, "contiguous"),
        ({"y": x}, "'y'"),
    ]:
        with pytest.raises(ocltune.Error, match=words):
            plan(queue, **given)
    with pytest.raises(TypeError, match="to_device"):
        plan(queue, x=np.zeros(256, np.float32))


def test_another_source_is_not_taken_for_tuned(
    bests: ocltune.Bests, queue: cl.CommandQueue
) -> None:
    Path("edited.cl").write_text(SOURCE.replace("+ 1", "+ 2"))
    with pytest.warns(RuntimeWarning, match="default configuration"):
        bests.plan("edited.cl", queue.device, n=8)
    with pytest.raises(ocltune.Error, match="missing.json"):
        ocltune.load("missing.json")


def test_the_example_tunes_and_launches(examples: Path) -> None:
    assert (runpy.run_path(str(examples / "python/saxpy.py"))["y"].get() == 2).all()


def test_a_sweep_gives_a_plan_at_its_shapes_and_between_them(
    queue: cl.CommandQueue, tmp_path: Path
) -> None:
    problem = doubling(lambda x: 8 * x + 7)
    options: dict[str, Any] = {"store": tmp_path / "store.db", "sanitize": False}
    result = ocltune.tune(problem, sweep={"n": np.array([100, 5000])}, keep=1, **options)
    assert [case["when"] for case in result.rule or []] == ["True"]
    assert [choice["sizes"] for choice in result.details["sweep"]["choices"]] == [
        {"n": 100},
        {"n": 5000},
    ]
    assert "speedup against size" in result.report
    result.export(tmp_path / "bests.json")
    plan = ocltune.load(tmp_path / "bests.json").plan(SOURCE, queue.device, n=777)
    assert plan.description.startswith("other_size")
    x = cl_array.to_device(queue, np.ones(777, np.float32))
    plan(queue, x=x).wait()
    assert np.all(x.get() == 15)
    with pytest.raises(ocltune.Error, match="unknown size 'm'"):
        ocltune.tune(problem, shapes=[{"m": 8, "weight": 2}], **options)
