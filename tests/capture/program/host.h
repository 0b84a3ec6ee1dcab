// What the scenes of the test program share. Any OpenCL error ends the program.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#define CHECK(call) check((call), __LINE__)
#define SET(kernel, index, value) \
  CHECK(set_argument(kernel, index, sizeof(__typeof__(value)), &(value)))

typedef struct {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
} Host;

void check(cl_int code, int line);
cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value);
Host open_host(cl_command_queue_properties properties);
cl_program from_source(const Host* host, const char* source);
cl_kernel kernel_of(cl_program program, const char* name);
cl_kernel build_kernel(const Host* host, const char* source, const char* options, const char* name);
/// It holds the ints 0, 1, 2 and so on.
cl_mem counting_buffer(const Host* host, size_t count, cl_mem_flags flags);
/// With a `local` of 0, the driver chooses.
void launch(const Host* host, cl_kernel kernel, size_t global, size_t local);
void print_sum(const Host* host, cl_mem buffer, size_t count);

// Each takes the words that follow its name.
void steps_scene(char** words);
void sizes_scene(char** words);
void cached_scene(char** words);
void linked_scene(char** words);
void threads_scene(char** words);
void events_scene(char** words);
void memory_scene(char** words);
void changes_scene(char** words);
void kernels_scene(char** words);
