"""Adds two vectors. It is a script for Kernel Tuner, with only the import changed."""

import sys

import numpy as np

from ocltune import tune_kernel

SOURCE = """
__kernel void add(__global float* sum, __global const float* a, __global const float* b, int n) {
  int i = get_global_id(0);
  if (i < n) sum[i] = a[i] + b[i];
}
"""

n = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000
a, b = np.random.default_rng(0).random((2, n), dtype=np.float32)

results, env = tune_kernel(
    "add",
    SOURCE,
    n,
    [np.zeros_like(a), a, b, np.int32(n)],
    {"block_size_x": [32, 64, 128, 256]},
    answer=[a + b, None, None, None],
    metrics={"GB/s": lambda row: 12e-6 * n / row["time"]},
)
