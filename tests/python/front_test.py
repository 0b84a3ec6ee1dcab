"""Several objectives and limits, from the tuning to a plan."""

import pyopencl as cl
import pytest

import ocltune

SOURCE = "__kernel void ones(__global int* out) { out[get_global_id(0)] = 1; }"


def test_a_plan_is_picked_from_a_front() -> None:
    problem = ocltune.Problem(
        "ones",
        source=SOURCE,
        sizes={"n": 64},
        parameters={"GROUP": [1, 2, 4, 8]},
        buffers={"out": ocltune.output(type="int", shape="n")},
        launches=[ocltune.launch("ones", ["out"], "n", "GROUP")],
    )
    result = ocltune.tune(
        problem, objective=["GROUP", "n / GROUP"], require="GROUP < 8", sanitize=False
    )
    assert [(row["GROUP"], row["knee"]) for row in result.front] == [(1, 0), (2, 1), (4, 0)]
    result.export("bests.json", pick="knee")
    bests, device = ocltune.load("bests.json"), cl.create_some_context(interactive=False).devices[0]
    assert bests.plan(SOURCE, device, n=64).values["GROUP"] == 2
    assert bests.pick("n / GROUP").plan(SOURCE, device, n=64).values["GROUP"] == 4
    with pytest.raises(ocltune.Error, match="GROUP > 4"):
        bests.pick("GROUP > 4").plan(SOURCE, device, n=64)
