// A plain C program: heat spreads over a plate from a source that changes with each step.
// Usage: heat SIDE STEPS
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char* source =
    "kernel void spread(global const float* now, global float* next, int side) {\n"
    "  int x = get_global_id(0), y = get_global_id(1), i = y * side + x;\n"
    "  if (x == 0 || y == 0 || x == side - 1 || y == side - 1) return;\n"
    "  next[i] = 0.25f * (now[i - 1] + now[i + 1] + now[i - side] + now[i + side]);\n"
    "}\n"
    "kernel void warm(global float* plate, int side, float time) {\n"
    "  int x = get_global_id(0), y = get_global_id(1);\n"
    "  plate[y * side + x] += time / (1 + abs(x - side / 2) + abs(y - side / 2));\n"
    "}\n";

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int side = atoi(argv[1]);
  const size_t range[2] = {side, side};
  const size_t bytes = range[0] * range[1] * sizeof(float);
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS) return 1;
  cl_kernel spread = clCreateKernel(program, "spread", NULL);
  cl_kernel warm = clCreateKernel(program, "warm", NULL);
  float* plate = calloc(1, bytes);
  cl_mem plates[2] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, plate, NULL),
                      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, plate, NULL)};
  clSetKernelArg(warm, 1, sizeof side, &side);
  clSetKernelArg(spread, 2, sizeof side, &side);
  for (int step = 0; step < atoi(argv[2]); ++step) {
    const float time = 0.01F * (float)(step + 1);
    clSetKernelArg(warm, 0, sizeof(cl_mem), &plates[step % 2]);
    clSetKernelArg(warm, 2, sizeof time, &time);
    clEnqueueNDRangeKernel(queue, warm, 2, NULL, range, NULL, 0, NULL, NULL);
    clSetKernelArg(spread, 0, sizeof(cl_mem), &plates[step % 2]);
    clSetKernelArg(spread, 1, sizeof(cl_mem), &plates[1 - step % 2]);
    clEnqueueNDRangeKernel(queue, spread, 2, NULL, range, NULL, 0, NULL, NULL);
  }
  if (clEnqueueReadBuffer(queue, plates[0], CL_TRUE, 0, bytes, plate, 0, NULL, NULL) != 0) return 1;
  fwrite(plate, 1, bytes, stdout);
  free(plate);
  return 0;
}
