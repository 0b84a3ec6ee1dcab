"""Tuning in an application, on a device that the file of bests does not know."""

import json
import os
import subprocess
import sys
from pathlib import Path

import ocltune

SOURCE = """
__kernel void twice(__global const int* x, __global int* y, int way) {
  if (way == 1 && x[0] < 0) *(volatile __global int*)(size_t)-x[0] = 1;
  y[get_global_id(0)] = 2 * x[get_global_id(0)];
}"""

APPLICATION = """
import numpy as np, pyopencl as cl, pyopencl.array, ocltune, sys
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
plan = ocltune.load("bests.json", tune=True).plan("twice.cl", queue.device, n=int(sys.argv[1]))
x = cl.array.to_device(queue, -1 - np.arange(int(sys.argv[1]), dtype=np.int32))
for _ in range(3):
    y = cl.array.to_device(queue, np.zeros(x.size, np.int32))
    plan(queue, x=x, y=y)
    assert (y.get() == 2 * x.get()).all()
print(plan.tuning.finished, plan.tuning.tried)
"""


def test_a_candidate_that_ended_the_process_is_not_tried_again(tmp_path: Path) -> None:
    (tmp_path / "twice.cl").write_text(SOURCE)
    problem = ocltune.Problem(
        "twice",
        source=SOURCE,
        sizes={"n": 64},
        parameters={"WAY": [0, 1, 2]},
        buffers={
            "x": ocltune.buffer("random", type="int", shape="n"),
            "y": ocltune.output(type="int", shape="n"),
        },
        launches=ocltune.launch("twice", ["x", "y", {"int": "WAY"}], "n", 1),
    )
    file = tmp_path / "bests.json"
    ocltune.tune(problem, store=tmp_path / "store.db").export(file)
    bests = json.loads(file.read_text())
    device = bests["problems"][0]["devices"][0]
    device["name"] = "Another"
    device["properties"]["max_compute_units"] = 999
    device["bests"][0] |= {"config": {"WAY": 1}, "rivals": {"WAY=2": 1.1}}
    file.write_text(json.dumps(bests))

    def run(n: int) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-c", APPLICATION, str(n)],
            cwd=tmp_path,
            env=os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")},
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )

    assert run(64).returncode < 0
    assert run(64).stdout == "True 1\n"
    assert run(128).stdout == "True 1\n"
    assert len(list((tmp_path / "cache" / "ocltune").glob("*/*.json"))) == 2
