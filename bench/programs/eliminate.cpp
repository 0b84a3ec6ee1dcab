// A C++ program: Gaussian elimination, whose range shrinks at each step, and a sum over the result
// in local memory. Usage: eliminate SIDE
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <cstdio>
#include <string>
#include <vector>

const char* const source = R"(
kernel void eliminate(global float* a, int side, int k) {
  int x = get_global_id(0), y = get_global_id(1);
  a[y * side + x] -= a[y * side + k] / a[k * side + k] * a[k * side + x];
}
kernel void add_rows(global const float* a, global float* sums, int side, local float* part) {
  int me = get_local_id(0), row = get_group_id(0);
  part[me] = 0;
  for (int x = me; x < side; x += get_local_size(0)) part[me] += a[row * side + x];
  for (int gap = get_local_size(0) / 2; gap > 0; gap /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < gap) part[me] += part[me + gap];
  }
  if (me == 0) sums[row] = part[0];
})";

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::size_t side = std::stoul(argv[1]);
  std::vector<float> a(side * side);
  for (std::size_t at = 0; at < a.size(); ++at) {
    a[at] = at % (side + 1) == 0 ? static_cast<float>(side) : static_cast<float>(at % 17) / 17;
  }
  const cl::Program program(source, true);
  const cl::Buffer matrix(a.begin(), a.end(), false);
  const cl::Buffer sums(CL_MEM_WRITE_ONLY, side * sizeof(float));
  cl::KernelFunctor<cl::Buffer, int, int> eliminate(program, "eliminate");
  for (std::size_t k = 0; k + 1 < side; ++k) {
    const cl::NDRange rest(side - k - 1, side - k - 1);
    eliminate(cl::EnqueueArgs(cl::NDRange(k + 1, k + 1), rest, cl::NDRange(1, 1)), matrix,
              static_cast<int>(side), static_cast<int>(k));
  }
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int, cl::LocalSpaceArg>(program, "add_rows")(
      cl::EnqueueArgs(cl::NDRange(16 * side), cl::NDRange(16)), matrix, sums,
      static_cast<int>(side), cl::Local(16 * sizeof(float)));
  a.resize(side);
  cl::copy(sums, a.begin(), a.end());
  std::fwrite(a.data(), sizeof(float), a.size(), stdout);
}
