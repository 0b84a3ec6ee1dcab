// Each kernel takes its variant as an argument, so that one build serves all the tests.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ARGUMENTS global const float *x, global float *y, int n, int mode
#define FOR_EACH for (int i = 0; i < n; ++i)

// 0 sums exactly, 1 and 2 in floats from either end, and 3 loses 100 terms.
kernel void sum(ARGUMENTS) {
  double exact = 0;
  float rounded = 0;
  FOR_EACH {
    if (mode != 3 || i >= 100) exact += x[i];
    rounded += x[mode == 1 ? i : n - 1 - i];
  }
  *y = mode == 1 || mode == 2 ? rounded : exact;
}

// 0 sums the squares in floats, 1 exactly, and 2 loses one in 200.
kernel void squares(ARGUMENTS) {
  double exact = 0;
  float rounded = 0;
  FOR_EACH {
    if (mode != 2 || i % 200 != 0) exact += x[i] * x[i];
    rounded += x[i] * x[i];
  }
  *y = mode == 0 ? rounded : exact;
}

// Sums whole blocks of `mode` + 1 terms only.
kernel void sum_of_blocks(ARGUMENTS) {
  double sum = 0;
  for (int i = 0; i < n - n % (mode + 1); ++i) sum += x[i];
  *y = sum;
}

// 1 sees only half of the data, which gives the right result among many elements.
kernel void largest(ARGUMENTS) {
  *y = 0;
  for (int i = 0; i < (mode == 1 ? n / 2 : n); ++i) *y = fmax(*y, x[i]);
}

kernel void saturate_by_table(global const float* x, global float* y, int n, global const int* by) {
  FOR_EACH y[i] = fmin(x[i] + *by, 1);
}

// Every other element is nothing but rounding error, which differs in 1. 2 makes it a real error.
kernel void residual(ARGUMENTS) {
#pragma OPENCL FP_CONTRACT OFF
  FOR_EACH {
    const float root = sqrt(x[i]);
    const float rest = mode == 1 ? fma(root, root, -x[i]) : root * root - x[i];
    y[i] = i % 2 ? rest + (mode == 2) * 2e-5f : root;
  }
}

// Many small steps in place. 1 takes them as one, and 2 leaves out a tenth.
kernel void steps(ARGUMENTS) {
  FOR_EACH {
    if (mode == 1) y[i] += 100 * 0.001f * x[i];
    for (int step = mode == 2 ? 10 : 0; mode != 1 && step < 100; ++step) y[i] += 0.001f * x[i];
  }
}

kernel void saturate(ARGUMENTS) { FOR_EACH y[i] = fmin(x[i] + 10, 1); }

kernel void flag(ARGUMENTS) { FOR_EACH if (mode != 2 && x[i] > 0.5f)* y = 1; }

// 1 reverses the order, 2 also swaps the halves of each pair, and 3 changes one element.
kernel void pairs(ARGUMENTS) {
  FOR_EACH y[mode == 1   ? (n - 1 - i) ^ 1
             : mode == 2 ? n - 1 - i
                         : i] = x[i] + (mode == 3 && i == 9);
}

// Partial sums, as many as `mode`. 3 loses a term.
kernel void shares(ARGUMENTS) {
  for (int share = 0; share < mode; ++share) y[share] = 0;
  FOR_EACH y[i % mode] += mode == 3 && i == 0 ? 0 : x[i];
}

// The smallest of y's content and x. 1 does not set y first.
kernel void least(ARGUMENTS) {
  if (mode != 1) *y = x[0];
  FOR_EACH* y = fmin(*y, x[i]);
}

// The same in local memory.
kernel void least_in_local(ARGUMENTS) {
  volatile local float least;
  if (mode != 1) least = x[0];
  FOR_EACH least = fmin(least, x[i]);
  *y = least;
}

// 0 is right at any size. 1 needs whole blocks, of a size that shows nowhere; 2 a power of two.
// 3 is wrong at small sizes, 4 at large ones, and 5 is right at one size only.
kernel void copy(ARGUMENTS) {
  const int block = mode << 9;
  const bool is_wrong = (mode == 2 && popcount(n) != 1) || (mode == 3 && n < 1500) ||
                        (mode == 4 && n > 9000) || (mode == 5 && n != 8192);
  FOR_EACH y[i] = is_wrong || (mode == 1 && i >= n - n % block) ? 0 : x[i];
}
