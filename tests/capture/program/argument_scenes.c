// Scenes with many kinds of argument and kernel.
#include <math.h>
#include <stdlib.h>

#include "host.h"

static const char* const mix_source =
    "typedef struct { int add; char pad; } Settings;\n"
    "typedef float real;\n"
    "kernel void mix_all(global int* low, global const int* high, global const int* hidden,\n"
    "    global int* own, global int* none, Settings settings, real scale, float limit, int2 "
    "pair,\n"
    "    read_only image2d_t picture, sampler_t sampler, local int* spare) {\n"
    "  int i = get_global_id(0);\n"
    "  spare[get_local_id(0)] = high[i + 64] + hidden[i];\n"
    "  own[i] += (none ? 1000 : 0) + settings.add + pair.y + (int)fmin(limit, i * scale);\n"
    "  low[i] = spare[get_local_id(0)] + read_imageui(picture, sampler, (int2)(i, 1)).y;\n"
    "}\n";

static cl_mem part_of(cl_mem whole, size_t first, size_t count) {
  const cl_buffer_region region = {first * sizeof(int), count * sizeof(int)};
  return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

void memory_scene(char** words) {
  (void)words;
  const Host host = open_host(0);
  cl_kernel kernel = build_kernel(&host, mix_source, NULL, "mix_all");
  cl_mem whole = counting_buffer(&host, 2048, 0);
  cl_mem low = part_of(whole, 256, 512);
  cl_mem high = part_of(whole, 512, 512);
  cl_mem hidden = counting_buffer(&host, 64, CL_MEM_HOST_NO_ACCESS);
  static int own_numbers[64];
  cl_mem own =
      clCreateBuffer(host.context, CL_MEM_USE_HOST_PTR, sizeof own_numbers, own_numbers, NULL);
  int* mapped = clEnqueueMapBuffer(host.queue, own, CL_TRUE, CL_MAP_WRITE, 0, sizeof own_numbers, 0,
                                   NULL, NULL, NULL);
  for (int at = 0; at < 64; ++at) mapped[at] = 3 * at;
  CHECK(clEnqueueUnmapMemObject(host.queue, own, mapped, 0, NULL, NULL));

  // Each row has 8 pixels, and padding for 2 more.
  unsigned char pixels[2 * 40];
  for (size_t at = 0; at < sizeof pixels; ++at) pixels[at] = (unsigned char)at;
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                               .image_width = 8,
                               .image_height = 2,
                               .image_row_pitch = 40};
  cl_mem picture = clCreateImage(host.context, CL_MEM_USE_HOST_PTR, &format, &shape, pixels, NULL);
  cl_sampler sampler =
      clCreateSampler(host.context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
  const int settings[2] = {5, 0};
  const float scale = 0.1F;
  const float limit = INFINITY;
  const cl_int2 pair = {{1, -2}};
  SET(kernel, 0, low);
  SET(kernel, 1, high);
  SET(kernel, 2, hidden);
  SET(kernel, 3, own);
  CHECK(clSetKernelArg(kernel, 4, sizeof(void*), NULL));
  SET(kernel, 5, settings);
  SET(kernel, 6, scale);
  SET(kernel, 7, limit);
  SET(kernel, 8, pair);
  SET(kernel, 9, picture);
  SET(kernel, 10, sampler);
  CHECK(clSetKernelArg(kernel, 11, 8 * sizeof(int), NULL));
  const size_t offset = 4;
  const size_t global = 32;
  const size_t local = 8;
  CHECK(clEnqueueNDRangeKernel(host.queue, kernel, 1, &offset, &global, &local, 0, NULL, NULL));
  print_sum(&host, whole, 2048);
  print_sum(&host, own, 64);
}

static const char* const vary_source =
    "typedef struct { int add, step, unused; } Settings;\n"
    "kernel void vary(global int* out, global int* found, Settings settings, long seed,\n"
    "    read_only image2d_t picture, local int* spare) {\n"
    "  int i = get_global_id(0);\n"
    "  out[i] += settings.add + settings.step + (seed & 7) + get_image_width(picture);\n"
    "  if (settings.step > 9) *found = 1;\n"
    "}\n";

/// STEPS WIDTH LOCAL: a struct and a long change at each step. At the odd ones, an image has that
/// width, and the local memory that many bytes.
void changes_scene(char** words) {
  const Host host = open_host(0);
  cl_kernel kernel = build_kernel(&host, vary_source, NULL, "vary");
  cl_mem out = counting_buffer(&host, 64, 0);
  cl_mem found = counting_buffer(&host, 1, 0);
  static unsigned char pixels[256];
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  SET(kernel, 0, out);
  SET(kernel, 1, found);
  for (int step = 0; step < atoi(words[0]); ++step) {
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                 .image_width = step % 2 == 1 ? atoi(words[1]) : 8,
                                 .image_height = 2};
    cl_mem picture =
        clCreateImage(host.context, CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL);
    const int settings[3] = {5, step, 0};
    const cl_long seed = ((cl_long)1 << 62) + step;
    SET(kernel, 2, settings);
    SET(kernel, 3, seed);
    SET(kernel, 4, picture);
    CHECK(clSetKernelArg(kernel, 5, step % 2 == 1 ? atoi(words[2]) : 32, NULL));
    launch(&host, kernel, 64, 0);
  }
  print_sum(&host, out, 64);
}

static const char* const kernels_source =
    "#define LANE(axis) get_local_id(axis)\n"
    "int lane(void) { return LANE(0); }\n"
    "#define KERNEL(name, body) kernel void name(global int* out) { int i = get_global_id(0); "
    "body; }\n"
    "KERNEL(plain, out[i] = 1)\n"
    "KERNEL(again, out[i] = 1)\n"
    "KERNEL(hidden_lane, out[i] = lane())\n"
    "__attribute__((reqd_work_group_size(8, 1, 1))) KERNEL(required, out[i] = 2)\n"
    "KERNEL(counts, atomic_inc(out + i % 4))\n"
    "KERNEL(unrepeatable, out[i] = (int)((ulong)out >> 4))\n"
    "KERNEL(overruns, out[i + 8] = 3)\n";

/// NAME...: launches those kernels on one buffer. "svm" launches `plain` on shared virtual memory.
void kernels_scene(char** words) {
  const Host host = open_host(0);
  cl_program program = from_source(&host, kernels_source);
  CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  cl_mem whole = counting_buffer(&host, 128, 0);
  cl_mem out = part_of(whole, 0, 64);
  for (; *words != NULL; ++words) {
    const int is_svm = (*words)[0] == 's';
    cl_kernel kernel = kernel_of(program, is_svm ? "plain" : *words);
    if (is_svm) {
      CHECK(
          clSetKernelArgSVMPointer(kernel, 0, clSVMAlloc(host.context, CL_MEM_READ_WRITE, 256, 0)));
    } else {
      SET(kernel, 0, out);
    }
    launch(&host, kernel, 64, 8);
  }
  CHECK(clFinish(host.queue));
}
