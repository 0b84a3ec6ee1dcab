/* Squares a matrix of ones with CLBlast, tuned, on this machine's first OpenCL device.
 * Usage: tuned_gemm BESTS.json SIZE */
#define CL_TARGET_OPENCL_VERSION 120
#include <ocltune/clblast.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char* complaint) {
  if (holds) return;
  fprintf(stderr, "tuned_gemm: %s\n", complaint);
  exit(1);
}

int main(int argc, char** argv) {
  require(argc == 3 && atoi(argv[2]) > 0, "usage: tuned_gemm BESTS.json SIZE");
  const size_t n = (size_t)atoi(argv[2]);
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
          "there is no OpenCL device");

  const int applied = ocltune_override_clblast_from(argv[1], device);
  require(applied >= 0, applied == -1 ? ocltune_last_error() : "CLBlast refused a set");
  printf("Tuned sets applied: %d\n", applied);

  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  const size_t bytes = n * n * sizeof(float);
  cl_mem ones = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, NULL, NULL);
  cl_mem square = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
  float element = 1;
  clEnqueueFillBuffer(queue, ones, &element, sizeof element, 0, bytes, 0, NULL, NULL);
  require(CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1,
                       ones, 0, n, ones, 0, n, 0, square, 0, n, &queue, NULL) == CLBlastSuccess,
          "the product failed");
  clEnqueueReadBuffer(queue, square, CL_TRUE, bytes - sizeof element, sizeof element, &element, 0,
                      NULL, NULL);
  require(element == (float)n, "the product is wrong");
  printf("The last element is %g\n", element);

  clReleaseMemObject(square);
  clReleaseMemObject(ones);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
