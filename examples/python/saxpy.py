"""Tunes a kernel against a NumPy reference, then launches the winner on a PyOpenCL queue."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

import ocltune

SOURCE = """
__kernel void saxpy(float a, __global const float* x, __global float* y, int n) {
  for (int i = get_global_id(0) * ITEMS, end = min(n, i + ITEMS); i < end; ++i) y[i] += a * x[i];
}
"""

problem = ocltune.Problem(
    "saxpy",
    source=SOURCE,
    sizes={"n": 1 << 20},
    parameters={"GROUP": [32, 64, 128], "ITEMS": [1, 4, 16]},
    buffers={
        "x": ocltune.buffer("random", type=np.float32, shape="n"),
        "y": ocltune.output(lambda n, rng: rng.normal(size=n), type=np.float32, shape="n"),
    },
    launches=ocltune.launch(
        "saxpy",
        [np.float32(2), "x", "y", {"int": "n"}],
        "round_up(ceil_div(n, ITEMS), GROUP)",
        "GROUP",
    ),
    reference=lambda x, y: y + 2 * x,
)
ocltune.tune(problem, budget=6).export("bests.json")

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
x = cl_array.to_device(queue, np.ones(5000, np.float32))
y = cl_array.zeros_like(x)
saxpy = ocltune.load("bests.json").plan(SOURCE, queue.device, n=x.size)
saxpy(queue, x=x, y=y)
assert (y.get() == 2).all()
