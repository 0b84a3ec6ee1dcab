// Scenes in which one kernel is built and launched in different ways.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

// A test makes a winner with another BIAS, so that the sum shows each launch that it replaced.
#define ADVANCE                                                                     \
  "#ifndef BIAS\n#define BIAS 0\n#endif\n"                                          \
  "kernel void advance(global const int* in, global int* out, int n, int step) {\n" \
  "  int i = get_global_id(0);\n"                                                   \
  "  if (i < n) out[i] = in[i] + amount(step) + BIAS;\n"                            \
  "}\n"
#define AMOUNT "int amount(int step) { return step + 1; }\n"

static void set_arguments(cl_kernel kernel, cl_mem in, cl_mem out, int n, int step) {
  SET(kernel, 0, in);
  SET(kernel, 1, out);
  SET(kernel, 2, n);
  SET(kernel, 3, step);
}

static void advance_once(const Host* host, cl_kernel kernel) {
  cl_mem out = counting_buffer(host, 64, 0);
  set_arguments(kernel, counting_buffer(host, 64, 0), out, 64, 0);
  launch(host, kernel, 64, 0);
  print_sum(host, out, 64);
}

/// N FIRST END [shared | shrinking | odd]: a launch for each step from FIRST up to END. It takes
/// amount() from headers/amount.h.
void steps_scene(char** words) {
  const int n = atoi(words[0]);
  const char* manner = words[3] != NULL ? words[3] : "";
  const Host host = open_host(0);
  cl_kernel kernel =
      build_kernel(&host, "#include \"amount.h\"\n" ADVANCE, "-I headers -D UNUSED=3", "advance");
  cl_mem buffers[2] = {counting_buffer(&host, n, 0), counting_buffer(&host, n, 0)};
  if (strcmp(manner, "shared") == 0) buffers[1] = buffers[0];
  int launches = 0;
  for (int step = atoi(words[1]); step < atoi(words[2]);
       step += strcmp(manner, "odd") == 0 ? 2 : 1) {
    set_arguments(kernel, buffers[launches % 2], buffers[(launches + 1) % 2], n, step);
    launch(&host, kernel, strcmp(manner, "shrinking") == 0 ? n - step : n, 0);
    ++launches;
  }
  print_sum(&host, buffers[launches % 2], n);
}

/// N...: launches at each range, with buffers of that size, and prints a sum for each.
void sizes_scene(char** words) {
  const Host host = open_host(0);
  cl_kernel kernel = build_kernel(&host, AMOUNT ADVANCE, "", "advance");
  for (; *words != NULL; ++words) {
    const int n = atoi(*words);
    cl_mem out = counting_buffer(&host, n, 0);
    set_arguments(kernel, counting_buffer(&host, n, 0), out, n, -n);
    // So many that one delayed launch does not decide a range's share of the time.
    for (int pass = 0; pass < 2000; ++pass) launch(&host, kernel, n, 0);
    print_sum(&host, out, n);
  }
}

/// FILE: builds from the binary in it, or from source, and then saves the binary.
void cached_scene(char** words) {
  static unsigned char binary[1 << 22];
  unsigned char* bytes = binary;
  const Host host = open_host(0);
  FILE* file = fopen(words[0], "rb");
  size_t size = file != NULL ? fread(binary, 1, sizeof binary, file) : 0;
  cl_program program = size == 0
                           ? from_source(&host, AMOUNT ADVANCE)
                           : clCreateProgramWithBinary(host.context, 1, &host.device, &size,
                                                       (const unsigned char**)&bytes, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  if (file == NULL) {
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void*), &bytes, NULL));
    file = fopen(words[0], "wb");
    CHECK(fwrite(binary, 1, size, file) != size);
  }
  fclose(file);
  advance_once(&host, kernel_of(program, "advance"));
}

void linked_scene(char** words) {
  (void)words;
  const Host host = open_host(0);
  cl_program header = from_source(&host, "int amount(int step);\n");
  const char* name = "parts/amount.h";
  cl_program parts[2] = {
      from_source(&host, "int amount(int step) { return step + K; }\n"),
      from_source(&host, "#include \"parts/amount.h\"\nenum { k = K };\n" ADVANCE)};
  CHECK(clCompileProgram(parts[0], 0, NULL, "-DK=1", 0, NULL, NULL, NULL, NULL));
  CHECK(clCompileProgram(parts[1], 0, NULL, "-D K=2", 1, &header, &name, NULL, NULL));
  cl_int code;
  cl_program program = clLinkProgram(host.context, 0, NULL, NULL, 2, parts, NULL, NULL, &code);
  CHECK(code);
  cl_kernel kernel;
  CHECK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
  advance_once(&host, kernel);
}

static void* advance_often(void* shared) {
  const Host* host = shared;
  cl_kernel kernel = build_kernel(host, AMOUNT ADVANCE, "", "advance");
  cl_mem out = counting_buffer(host, 64, 0);
  set_arguments(kernel, counting_buffer(host, 64, 0), out, 64, 0);
  for (int pass = 0; pass < 50; ++pass) launch(host, kernel, 64, 0);
  print_sum(host, out, 64);
  return NULL;
}

/// Two threads share a queue, and a third has a context of its own.
void threads_scene(char** words) {
  (void)words;
  Host hosts[2] = {open_host(0), open_host(0)};
  pthread_t threads[3];
  for (int at = 0; at < 3; ++at) pthread_create(&threads[at], NULL, advance_often, &hosts[at / 2]);
  for (int at = 0; at < 3; ++at) pthread_join(threads[at], NULL);
}

/// The launch waits for a write, which waits for a user event that is set only afterwards.
void events_scene(char** words) {
  (void)words;
  const Host host = open_host(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_kernel kernel = build_kernel(&host, AMOUNT ADVANCE, "", "advance");
  cl_mem in = counting_buffer(&host, 64, 0);
  cl_mem out = counting_buffer(&host, 64, 0);
  set_arguments(kernel, in, out, 64, 0);
  cl_event gate = clCreateUserEvent(host.context, NULL);
  cl_event written;
  cl_event done;
  const int ten = 10;
  const size_t global = 64;
  const size_t uneven = 7;
  CHECK(clEnqueueFillBuffer(host.queue, in, &ten, sizeof ten, 0, 64 * sizeof ten, 1, &gate,
                            &written));
  printf("%d ",
         clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &global, &uneven, 0, NULL, NULL));
  CHECK(clEnqueueNDRangeKernel(host.queue, kernel, 1, NULL, &global, NULL, 1, &written, &done));
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clWaitForEvents(1, &done));

  cl_command_type type;
  cl_command_queue_properties properties;
  cl_ulong start;
  CHECK(clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
  CHECK(
      clGetCommandQueueInfo(host.queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
  printf("%d %d %d ", type == CL_COMMAND_NDRANGE_KERNEL, (int)properties,
         clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
  print_sum(&host, out, 64);
  CHECK(clFinish(host.queue));
}
