"""A PyOpenCL script with a kernel of its own, array arithmetic, a scan and a reduction."""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl import clmath

SOURCE = """
kernel void smooth(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  float sum = 0;
  for (int k = -8; k <= 8; ++k) sum += x[clamp(i + k, 0, n - 1)];
  y[i] = sum / 17;
}"""


def main() -> None:
    count = int(sys.argv[1]) ** 2
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    x = cl_array.to_device(queue, np.random.default_rng(0).random(count, dtype=np.float32))
    y = cl_array.empty_like(x)
    smooth = cl.Program(queue.context, SOURCE).build().smooth
    for _ in range(5):
        smooth(queue, (count,), None, x.data, y.data, np.int32(count))
        x = clmath.sin(y) + x
    for result in (x, cl_array.sum(x), cl_array.cumsum(x)):
        sys.stdout.buffer.write(result.get().tobytes())


if __name__ == "__main__":
    main()
