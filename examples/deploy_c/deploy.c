/* Transposes a matrix with the configuration that suits this machine's first OpenCL device.
 * Usage: deploy [ROWS COLS] */
#define CL_TARGET_OPENCL_VERSION 120
#include <ocltune/ocltune.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "transpose_bests.h"
#include "transpose_source.h"

static void require(int holds, const char* complaint) {
  if (holds) return;
  fprintf(stderr, "deploy: %s\n", complaint);
  exit(1);
}

static void check(ocltune_status status) { require(status == OCLTUNE_OK, ocltune_last_error()); }

int main(int argc, char** argv) {
  const size_t rows = argc == 3 ? strtoul(argv[1], NULL, 10) : 2048;
  const size_t cols = argc == 3 ? strtoul(argv[2], NULL, 10) : 2048;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
              clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
          "there is no OpenCL device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  const size_t bytes = rows * cols * sizeof(float);
  float* matrix = calloc(rows * cols, sizeof(float));
  require(matrix != NULL, "out of memory");
  for (size_t i = 0; i < rows * cols; i++) matrix[i] = (float)i;
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, matrix, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);

  const ocltune_size sizes[] = {{"rows", (double)rows}, {"cols", (double)cols}};
  const ocltune_buffer buffers[] = {{"in", in}, {"out", out}};
  ocltune_bests* bests = NULL;
  const ocltune_plan* plan = NULL;
  check(ocltune_open_text(transpose_bests, strlen(transpose_bests), &bests));
  check(ocltune_look_up(bests, "transpose", transpose_source, device, sizes, 2, &plan));
  printf("Match: %s\nTile: %s\n", plan->description, ocltune_find_value(plan, "TILE")->text);
  check(ocltune_enqueue(plan, queue, buffers, 2, NULL));

  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, matrix, 0, NULL, NULL);
  for (size_t i = 0; i < rows * cols; i++) {
    require(matrix[i % cols * rows + i / cols] == (float)i, "the result is wrong");
  }
  puts("The result is right.");
  ocltune_release_plan(plan);
  ocltune_close(bests);
  clReleaseMemObject(out);
  clReleaseMemObject(in);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  free(matrix);
  return 0;
}
