// Kernels as people parameterise them by hand: a work-item takes TILE_X by TILE_Y elements of an
// n by n result. The tiles and the work-groups divide n.
#define EACH_ELEMENT                                 \
  _Pragma("unroll") for (int j = 0; j < TILE_Y; j++) \
      _Pragma("unroll") for (int i = 0; i < TILE_X; i++)
#define X (get_global_id(0) * TILE_X + i)
#define Y (get_global_id(1) * TILE_Y + j)

kernel void transpose(global float* restrict out, global const float* restrict in, int n) {
  EACH_ELEMENT out[X * n + Y] = in[Y * n + X];
}

kernel void stencil(global float* restrict out, global const float* restrict in, int n) {
  EACH_ELEMENT {
    global const float* centre = in + (Y + 1) * n + X + 1;
    out[Y * n + X] = 0.2f * (centre[0] + centre[-1] + centre[1] + centre[-n] + centre[n]);
  }
}

kernel void filter(global float* restrict out, global const float* restrict in, int n) {
  float sums[TILE_Y][TILE_X] = {{0}};
  for (int down = 0; down < 7; down++) {
    for (int across = 0; across < 7; across++) {
      EACH_ELEMENT sums[j][i] += in[down * 7 + across] * in[(Y + down) * n + X + across];
    }
  }
  EACH_ELEMENT out[Y * n + X] = sums[j][i];
}

// The distances between n points with n / 32 coordinates.
kernel void distances(global float* restrict out, global const float* restrict in, int n) {
  float sums[TILE_Y][TILE_X] = {{0}};
  for (int k = 0; k < n / 32; k++) {
    EACH_ELEMENT sums[j][i] += fabs(in[k * n + X] - in[k * n + Y]);
  }
  EACH_ELEMENT out[Y * n + X] = sums[j][i];
}

// Each element of a grid sums what n / 64 charges contribute to it.
kernel void potential(global float* restrict out, global const float* restrict in, int n) {
  float sums[TILE_Y][TILE_X] = {{0}};
  for (int k = 0; k < n / 64; k++) {
    EACH_ELEMENT {
      const float dx = (int)X - in[3 * k], dy = (int)Y - in[3 * k + 1];
      sums[j][i] += in[3 * k + 2] / (1 + dx * dx + dy * dy);
    }
  }
  EACH_ELEMENT out[Y * n + X] = sums[j][i];
}
