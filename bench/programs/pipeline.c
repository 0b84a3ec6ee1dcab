// A chain of smoothing kernels that can grow in each way that a program can. It prints a checksum.
// Usage: pipeline KERNELS STATEMENTS ELEMENTS SIZES PASSES
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static char* source_of(int kernels, int statements) {
  char* source = NULL;
  size_t length = 0;
  FILE* text = open_memstream(&source, &length);
  for (int kernel = 0; kernel < kernels; ++kernel) {
    fprintf(text,
            "kernel void stage%d(global const float* in, global float* out, int n) {\n"
            "  int i = get_global_id(0);\n"
            "  if (i >= n) return;\n"
            "  float v0 = 0;\n"
            "  for (int j = 0; j < 8; ++j) v0 += in[i + j] * 0.125f;\n",
            kernel);
    for (int at = 1; at <= statements; ++at) {
      fprintf(text, "  float v%d = 0.75f * v%d + 0.25f * in[i + %d];\n", at, at - 1,
              (at + kernel) % 8);
    }
    fprintf(text, "  out[i] = v%d;\n}\n", statements);
  }
  fclose(text);
  return source;
}

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  const int kernels = atoi(argv[1]);
  const int elements = atoi(argv[3]);
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  char* source = source_of(kernels, atoi(argv[2]));
  cl_program program = clCreateProgramWithSource(context, 1, (const char**)&source, NULL, NULL);
  free(source);
  if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS) return 1;

  const size_t count = (size_t)elements + 8;
  float* values = malloc(count * sizeof(float));
  for (size_t at = 0; at < count; ++at) values[at] = (float)(at * 7919 % 1009);
  cl_mem buffers[2];
  for (int at = 0; at < 2; ++at) {
    buffers[at] =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(float), values, NULL);
  }
  int turn = 0;
  for (int stage = 0; stage < kernels; ++stage) {
    char name[32];
    snprintf(name, sizeof name, "stage%d", stage);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    for (int launch = 0; launch < atoi(argv[4]) * atoi(argv[5]); ++launch, turn = 1 - turn) {
      const int n = elements - 64 * (launch % atoi(argv[4]));
      const size_t range = n;
      const size_t group = 64;
      clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[turn]);
      clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1 - turn]);
      clSetKernelArg(kernel, 2, sizeof n, &n);
      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &range, &group, 0, NULL, NULL);
      if (launch % 100 == 99) clFinish(queue);
    }
  }
  clEnqueueReadBuffer(queue, buffers[turn], CL_TRUE, 0, count * sizeof(float), values, 0, NULL,
                      NULL);
  double sum = 0;
  for (size_t at = 0; at < count; ++at) sum += values[at];
  free(values);
  printf("%.9g\n", sum);
  return 0;
}
