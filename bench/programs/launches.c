// Prints the host's nanoseconds for setting a kernel's arguments and enqueueing it, with a scalar
// that changes each time. Usage: launches RANGE BATCHES
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { batch = 200 };

static const char* source =
    "kernel void add(global const int* in, global int* out, int n, int step) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i < n) out[i] = in[i] + step;\n"
    "}\n";

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int n = atoi(argv[1]);
  const size_t range = n;
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS) return 1;
  cl_kernel add = clCreateKernel(program, "add", NULL);
  int* zeros = calloc(range, sizeof(int));
  cl_mem buffers[2];
  for (int at = 0; at < 2; ++at) {
    buffers[at] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, range * sizeof(int), zeros, NULL);
  }
  free(zeros);
  double least_ns = 1e9;
  for (int pass = 0; pass < atoi(argv[2]); ++pass) {
    // The device waits until the batch is enqueued, so that its threads disturb nothing.
    cl_event gate = pass > 0 ? clCreateUserEvent(context, NULL) : NULL;
    if (gate != NULL) clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
    const double start_ns = now_ns();
    for (int step = 1; step <= batch; ++step) {
      clSetKernelArg(add, 0, sizeof(cl_mem), &buffers[step % 2]);
      clSetKernelArg(add, 1, sizeof(cl_mem), &buffers[1 - step % 2]);
      clSetKernelArg(add, 2, sizeof n, &n);
      clSetKernelArg(add, 3, sizeof step, &step);
      clEnqueueNDRangeKernel(queue, add, 1, NULL, &range, NULL, 0, NULL, NULL);
    }
    const double each_ns = (now_ns() - start_ns) / batch;
    if (each_ns < least_ns) least_ns = each_ns;
    if (gate != NULL) clSetUserEventStatus(gate, CL_COMPLETE);
    clFinish(queue);
    if (gate != NULL) clReleaseEvent(gate);
  }
  printf("%.0f\n", least_ns);
  return 0;
}
