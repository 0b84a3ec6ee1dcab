"""A PyOpenCL script with two kernels of its own, and array arithmetic."""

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
}
kernel void square(global const float* a, global float* b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * a[k * n + x];
  b[y * n + x] = sum;
}"""


def main() -> None:
    side = int(sys.argv[1])
    count = side**2
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    x = cl_array.to_device(queue, np.random.default_rng(0).random(count, dtype=np.float32))
    y = cl_array.empty_like(x)
    program = cl.Program(queue.context, SOURCE).build()
    smooth = program.smooth
    for _ in range(5):
        smooth(queue, (count,), None, x.data, y.data, np.int32(count))
        x = clmath.sin(y) + x
    program.square(queue, (side, side), None, x.data, y.data, np.int32(side))
    sys.stdout.buffer.write(y.get().tobytes())


if __name__ == "__main__":
    main()
