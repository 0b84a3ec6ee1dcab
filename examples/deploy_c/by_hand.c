/* Does what deploy.c does, but builds the program and walks the plan's list of launches itself.
 * Usage: by_hand [ROWS COLS] */
#define CL_TARGET_OPENCL_VERSION 120
#include <ocltune/ocltune.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "transpose_bests.h"
#include "transpose_source.h"

static void require(int holds, const char* complaint) {
  if (holds) return;
  fprintf(stderr, "by_hand: %s\n", complaint);
  exit(1);
}

static const ocltune_plan* find_plan(cl_device_id device, size_t rows, size_t cols) {
  const ocltune_size sizes[] = {{"rows", (double)rows}, {"cols", (double)cols}};
  ocltune_bests* bests = NULL;
  const ocltune_plan* plan = NULL;
  if (ocltune_open_text(transpose_bests, strlen(transpose_bests), &bests) == OCLTUNE_OK) {
    ocltune_look_up(bests, "transpose", transpose_source, device, sizes, 2, &plan);
  }
  ocltune_close(bests);
  require(plan != NULL, ocltune_last_error());
  require(plan->needs_enqueue == NULL, plan->needs_enqueue);
  return plan;
}

static void enqueue(const ocltune_launch* launch, cl_program program, cl_command_queue queue,
                    cl_mem in, cl_mem out) {
  cl_kernel kernel = clCreateKernel(program, launch->kernel, NULL);
  for (cl_uint i = 0; i < launch->argument_count; i++) {
    const ocltune_argument* argument = &launch->arguments[i];
    if (argument->kind == OCLTUNE_ARGUMENT_BUFFER) {
      clSetKernelArg(kernel, i, sizeof(cl_mem), strcmp(argument->name, "in") == 0 ? &in : &out);
    } else {
      clSetKernelArg(kernel, i, argument->size, argument->value);
    }
  }
  require(clEnqueueNDRangeKernel(queue, kernel, launch->dimensions, NULL, launch->global,
                                 launch->local, 0, NULL, NULL) == CL_SUCCESS,
          "the launch failed");
  clReleaseKernel(kernel);
}

static void transpose(const ocltune_plan* plan, cl_device_id device, float* matrix, size_t bytes) {
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  const char* source = transpose_source;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  require(clBuildProgram(program, 1, &device, plan->build_options, NULL, NULL) == CL_SUCCESS,
          "the build failed");
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, matrix, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, NULL);
  for (size_t i = 0; i < plan->launch_count; i++) {
    enqueue(&plan->launches[i], program, queue, in, out);
  }
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, matrix, 0, NULL, NULL);
  clReleaseMemObject(out);
  clReleaseMemObject(in);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
}

int main(int argc, char** argv) {
  const size_t rows = argc == 3 ? strtoul(argv[1], NULL, 10) : 2048;
  const size_t cols = argc == 3 ? strtoul(argv[2], NULL, 10) : 2048;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
              clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
          "there is no OpenCL device");

  const ocltune_plan* plan = find_plan(device, rows, cols);
  printf("Match: %s\nTile: %s\n", plan->description, ocltune_find_value(plan, "TILE")->text);

  float* matrix = calloc(rows * cols, sizeof(float));
  require(matrix != NULL, "out of memory");
  for (size_t i = 0; i < rows * cols; i++) matrix[i] = (float)i;
  transpose(plan, device, matrix, rows * cols * sizeof(float));
  for (size_t i = 0; i < rows * cols; i++) {
    require(matrix[i % cols * rows + i / cols] == (float)i, "the result is wrong");
  }
  puts("The result is right.");
  free(matrix);
  ocltune_release_plan(plan);
  return 0;
}
