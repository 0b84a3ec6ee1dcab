kernel void forces(global const float4* bodies, global float4* accelerations, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float4 own = bodies[i];
  float4 sum = (float4)(0.0f);
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float4 d = other - own;
    float inverse = 1.0f / sqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
    sum += d * (other.w * inverse * inverse * inverse);
  }
  accelerations[i] = sum;
}

float squared_distance(global const float* a, global const float* b, int dimensions) {
  float sum = 0;
  for (int d = 0; d < dimensions; d++) sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

kernel void nearest_centre(global const float* points, global const float* centres,
                           global int* labels, int n, int clusters, int dimensions) {
  int i = get_global_id(0);
  if (i >= n) return;
  float least = FLT_MAX;
  int label = 0;
  for (int c = 0; c < clusters; c++) {
    float distance =
        squared_distance(points + i * dimensions, centres + c * dimensions, dimensions);
    if (distance < least) {
      least = distance;
      label = c;
    }
  }
  labels[i] = label;
}

kernel void mandelbrot(global int* counts, int n, int most) {
  int x = get_global_id(0), y = get_global_id(1);
  float real = 3.0f * x / n - 2, imaginary = 3.0f * y / n - 1.5f;
  float a = 0, b = 0;
  int count = 0;
  while (count < most && a * a + b * b <= 4) {
    float next = a * a - b * b + real;
    b = 2 * a * b + imaginary;
    a = next;
    count++;
  }
  counts[y * n + x] = count;
}

float normal_share(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float tail = 0.39894228f * exp(-0.5f * d * d) * k *
               (0.31938153f +
                k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  if (d > 0) return 1 - tail;
  return tail;
}

kernel void option_prices(global const float* spots, global const float* years, global float* calls,
                          int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  const float rate = 0.02f, volatility = 0.3f, strike = 1.5f;
  float spot = spots[i] + 1, time = years[i] + 0.1f;
  float spread = volatility * sqrt(time);
  float d = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  calls[i] = spot * normal_share(d) - strike * exp(-rate * time) * normal_share(d - spread);
}

kernel void potential(global const float* atoms, global float* grid, int n, int count) {
  int row = get_global_id(0), col = get_global_id(1);
  float energy = 0;
  for (int atom = 0; atom < count; atom++) {
    float dx = (float)col / n - atoms[4 * atom], dy = (float)row / n - atoms[4 * atom + 1];
    float dz = atoms[4 * atom + 2] + 0.1f;
    energy += atoms[4 * atom + 3] * rsqrt(dx * dx + dy * dy + dz * dz);
  }
  grid[row * n + col] = energy;
}
