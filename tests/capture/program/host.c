#include "host.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check(cl_int code, int line) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d at line %d\n", code, line);
  exit(70);
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  return clSetKernelArg(kernel, index, size, value);
}

Host open_host(cl_command_queue_properties properties) {
  Host host;
  cl_platform_id platform;
  cl_int code;
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &host.device, NULL));
  host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, &code);
  CHECK(code);
  host.queue = clCreateCommandQueue(host.context, host.device, properties, &code);
  CHECK(code);
  return host;
}

cl_program from_source(const Host* host, const char* source) {
  cl_int code;
  cl_program program = clCreateProgramWithSource(host->context, 1, &source, NULL, &code);
  CHECK(code);
  return program;
}

cl_kernel kernel_of(cl_program program, const char* name) {
  cl_int code;
  cl_kernel kernel = clCreateKernel(program, name, &code);
  CHECK(code);
  return kernel;
}

cl_kernel build_kernel(const Host* host, const char* source, const char* options,
                       const char* name) {
  cl_program program = from_source(host, source);
  CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  cl_kernel kernel = kernel_of(program, name);
  CHECK(clReleaseProgram(program));
  return kernel;
}

cl_mem counting_buffer(const Host* host, size_t count, cl_mem_flags flags) {
  int* numbers = malloc(count * sizeof(int));
  for (size_t at = 0; at < count; ++at) numbers[at] = (int)at;
  cl_int code;
  cl_mem buffer = clCreateBuffer(host->context, flags | CL_MEM_COPY_HOST_PTR, count * sizeof(int),
                                 numbers, &code);
  CHECK(code);
  free(numbers);
  return buffer;
}

void launch(const Host* host, cl_kernel kernel, size_t global, size_t local) {
  CHECK(clEnqueueNDRangeKernel(host->queue, kernel, 1, NULL, &global, local > 0 ? &local : NULL, 0,
                               NULL, NULL));
}

void print_sum(const Host* host, cl_mem buffer, size_t count) {
  int* numbers = malloc(count * sizeof(int));
  CHECK(clEnqueueReadBuffer(host->queue, buffer, CL_TRUE, 0, count * sizeof(int), numbers, 0, NULL,
                            NULL));
  long long sum = 0;
  for (size_t at = 0; at < count; ++at) sum += numbers[at];
  printf("%lld\n", sum);
  free(numbers);
}

/// SCENE WORD... With END=_exit or END=signal in the environment, no exit handler runs.
int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(char**);
  } scenes[] = {{"steps", steps_scene},     {"cached", cached_scene}, {"linked", linked_scene},
                {"threads", threads_scene}, {"events", events_scene}, {"memory", memory_scene},
                {"kernels", kernels_scene}, {"sizes", sizes_scene},   {"changes", changes_scene}};
  for (size_t at = 0; argc > 1 && at < sizeof scenes / sizeof scenes[0]; ++at) {
    if (strcmp(argv[1], scenes[at].name) == 0) scenes[at].run(argv + 2);
  }
  const char* end = getenv("END");
  fflush(stdout);
  if (end != NULL && strcmp(end, "signal") == 0) raise(SIGTERM);
  if (end != NULL) _exit(7);
  return 0;
}
