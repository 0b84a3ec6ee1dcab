// Kernels in the styles of the usual benchmark suites.
typedef float DATA_TYPE;

__kernel void two_rank_update(__global DATA_TYPE* a, __global DATA_TYPE* b, __global DATA_TYPE* c,
                              DATA_TYPE alpha, DATA_TYPE beta, int ni, int nj) {
  int j = get_global_id(0);
  int i = get_global_id(1);
  if ((i < nj) && (j < nj)) {
    c[i * nj + j] *= beta;
    int k;
    for (k = 0; k < ni; k++) {
      c[i * nj + j] +=
          alpha * a[i * ni + k] * b[j * ni + k] + alpha * b[i * ni + k] * a[j * ni + k];
    }
  }
}

#define BLOCK_SIZE 16
#define IN_RANGE(x, low, high) ((x) >= (low) && (x) <= (high))
__kernel void hot_spots(__global float* power, __global float* before, __global float* after,
                        int cols, int rows) {
  __local float tile[BLOCK_SIZE][BLOCK_SIZE];
  int tx = get_local_id(0), ty = get_local_id(1);
  int x = (BLOCK_SIZE - 2) * get_group_id(0) - 1 + tx;
  int y = (BLOCK_SIZE - 2) * get_group_id(1) - 1 + ty;
  bool is_inside = IN_RANGE(x, 0, cols - 1) && IN_RANGE(y, 0, rows - 1);
  tile[ty][tx] = is_inside ? before[y * cols + x] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_inside && IN_RANGE(tx, 1, BLOCK_SIZE - 2) && IN_RANGE(ty, 1, BLOCK_SIZE - 2)) {
    float here = tile[ty][tx];
    after[y * cols + x] =
        here + 0.1f * (power[y * cols + x] + (tile[ty + 1][tx] + tile[ty - 1][tx] - 2 * here) / 3 +
                       (tile[ty][tx + 1] + tile[ty][tx - 1] - 2 * here) / 5);
  }
}

__kernel void edges(__global const uchar* in, __global uchar* out, const uint width,
                    const uint height) {
  const uint x = get_global_id(0), y = get_global_id(1);
  const int weights[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
  if (x == 0 || y == 0 || x + 1 >= width || y + 1 >= height) return;
  int across = 0, down = 0;
  for (uint j = 0; j < 3; ++j) {
    for (uint i = 0; i < 3; ++i) {
      const int pixel = in[(y + j - 1) * width + x + i - 1];
      across += weights[j][i] * pixel;
      down += weights[i][j] * pixel;
    }
  }
  out[y * width + x] = (uchar)fmin(sqrt((float)(across * across + down * down)), 255.0f);
}

__kernel void fourier(__global const float2* signal, __global float2* spectrum) {
  const size_t k = get_global_id(0), n = get_global_size(0);
  float2 sum = (float2)(0.0f, 0.0f);
  for (size_t t = 0; t < n; t++) {
    const float angle = -2.0f * M_PI_F * (k * t % n) / n;
    const float c = cos(angle), s = sin(angle);
    sum.x += signal[t].x * c - signal[t].y * s;
    sum.y += signal[t].x * s + signal[t].y * c;
  }
  spectrum[k] = sum;
}

__kernel void molecules(__global float4* force, __global float4* position, __global int* neighbours,
                        const int count, const int atoms, const float cutoff) {
  uint id = get_global_id(0);
  float4 own = position[id];
  float4 f = {0.0f, 0.0f, 0.0f, 0.0f};
  int j = 0;
  while (j < count) {
    float4 other = position[neighbours[j * atoms + id]];
    float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z;
    float square = dx * dx + dy * dy + dz * dz + 0.01f;
    if (square < cutoff) {
      float inverse = 1.0f / square, sixth = inverse * inverse * inverse;
      float scale = inverse * sixth * (1.5f * sixth - 2.0f);
      f.x += dx * scale;
      f.y += dy * scale;
      f.z += dz * scale;
    }
    j++;
  }
  force[id] = f;
}

__kernel void softmax(__global const float* scores, __global float* shares, unsigned classes) {
  const size_t first = get_global_id(0) * classes;
  float most = -INFINITY, total = 0;
  for (unsigned c = 0; c < classes; c++) most = fmax(most, scores[first + c]);
  for (unsigned c = 0; c < classes; c++) total += exp(scores[first + c] - most);
  for (unsigned c = 0; c < classes; c++) shares[first + c] = exp(scores[first + c] - most) / total;
}
