// The electric potential on a grid, of the ATOMS charges at the start of `in`: x, y, z and charge.
// A work-item computes ROWS rows of TILE points.
#define ATOMS 32

kernel void potential(global float* out, global const float* in, int n) {
  const int left = get_global_id(0) * TILE, top = get_global_id(1) * ROWS;
  if (left >= n || top >= n) return;
  const float spacing = 1.0f / n;
  float sums[ROWS][TILE] = {{0}};
#pragma unroll UNROLL
  for (int index = 0; index < ATOMS; index++) {
    const float4 atom = vload4(index, in);
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
      const float dy = (top + row) * spacing - atom.y, dz = 1 + atom.z;
#pragma unroll
      for (int i = 0; i < TILE; i++) {
        const float dx = (left + i) * spacing - atom.x;
        sums[row][i] += atom.w / sqrt(dx * dx + dy * dy + dz * dz);
      }
    }
  }
  for (int row = 0; row < ROWS; row++)
    for (int i = 0; i < TILE; i++) out[(top + row) * n + left + i] = sums[row][i];
}
