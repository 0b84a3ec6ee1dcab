// Calls CLBlast's SGEMM. Usage: gemm SIDE
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const size_t side = atoi(argv[1]);
  const size_t bytes = side * side * sizeof(float);
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  float* numbers = malloc(bytes);
  cl_mem matrices[3];
  for (size_t which = 0; which < 3; ++which) {
    for (size_t at = 0; at < side * side; ++at) numbers[at] = (float)((at + which) % 23) / 23;
    matrices[which] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, numbers, NULL);
  }
  int status = 0;
  for (int pass = 0; pass < 3; ++pass) {
    status |= CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side,
                           side, side, 1, matrices[0], 0, side, matrices[1], 0, side, 0.5F,
                           matrices[2], 0, side, &queue, NULL);
  }
  status |= clEnqueueReadBuffer(queue, matrices[2], CL_TRUE, 0, bytes, numbers, 0, NULL, NULL);
  fwrite(numbers, 1, bytes, stdout);
  free(numbers);
  return status != 0;
}
