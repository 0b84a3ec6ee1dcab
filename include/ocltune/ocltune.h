/* Tuned kernels in an application: from a file that `ocltune export` wrote, what to build and
 * launch on a device, and one call that runs it. Every function may be called from any thread. */
#ifndef OCLTUNE_OCLTUNE_H
#define OCLTUNE_OCLTUNE_H

#include <CL/cl.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): these are C's conventions. */

typedef enum ocltune_status {
  OCLTUNE_OK = 0,
  /* A null pointer, a device that does not answer, a size or a buffer that is missing or unknown,
   * or a buffer that does not fit. */
  OCLTUNE_BAD_ARGUMENT,
  OCLTUNE_CANNOT_READ,
  OCLTUNE_DAMAGED_FILE,
  /* A later version of ocltune wrote the file. */
  OCLTUNE_NEWER_FILE,
  OCLTUNE_UNKNOWN_PROBLEM,
  /* Not even the default can run at these sizes on this device. */
  OCLTUNE_NO_CONFIGURATION,
  OCLTUNE_OUT_OF_MEMORY,
  /* Several problems have this name and source. The message says how to name each. */
  OCLTUNE_AMBIGUOUS_PROBLEM,
  /* The message holds the compiler's log. */
  OCLTUNE_BUILD_FAILED,
  /* OpenCL refused a call, or a step could not be evaluated. Earlier steps may have run. */
  OCLTUNE_RUN_FAILED
} ocltune_status;

typedef enum ocltune_match {
  OCLTUNE_MATCH_EXACT,
  OCLTUNE_MATCH_OTHER_SIZE,
  OCLTUNE_MATCH_OTHER_DRIVER,
  OCLTUNE_MATCH_SIMILAR_DEVICE,
  OCLTUNE_MATCH_DEFAULT
} ocltune_match;

typedef enum ocltune_argument_kind {
  OCLTUNE_ARGUMENT_BUFFER,
  OCLTUNE_ARGUMENT_VALUE,
  OCLTUNE_ARGUMENT_LOCAL,
  /* A struct, which the problem read from a file. */
  OCLTUNE_ARGUMENT_BYTES
} ocltune_argument_kind;

typedef struct ocltune_size {
  const char* name;
  double value;
} ocltune_size;

/* A parameter or a define. For a word, `number` is NaN. */
typedef struct ocltune_value {
  const char* name;
  const char* text;
  double number;
} ocltune_value;

/* For a buffer, `name` says which is meant. For the other kinds, `size` and `value` are what
 * clSetKernelArg takes; a plan of version 1 has only the `name` of a struct's file. */
typedef struct ocltune_argument {
  ocltune_argument_kind kind;
  const char* name;
  size_t size;
  const void* value;
} ocltune_argument;

typedef struct ocltune_launch {
  const char* kernel;
  /* The plan's build options, followed by this launch's own if it has any. */
  const char* build_options;
  cl_uint dimensions;
  const size_t* global;
  /* Null where the driver chooses. */
  const size_t* local;
  /* The sum over its local arguments. */
  size_t local_bytes;
  cl_uint argument_count;
  const ocltune_argument* arguments;
  /* Null, or the flag buffer of the `while` loop that it is in. The plan holds one pass of it. */
  const char* repeat_while;
} ocltune_launch;

typedef struct ocltune_scratch {
  const char* name;
  /* Elements, not bytes. */
  size_t count;
} ocltune_scratch;

typedef struct ocltune_plan {
  ocltune_match match;
  /* For a log: the match, and where the configuration was tuned or why it is the default. */
  const char* description;
  const char* build_options;
  size_t value_count;
  const ocltune_value* values;
  /* For launching by hand: in order, with `when` applied and `for` loops unrolled, after the setup
   * of the scratch buffers. See `needs_enqueue`. */
  size_t launch_count;
  const ocltune_launch* launches;
  size_t scratch_count;
  const ocltune_scratch* scratch;
  /* Null, or why no list of launches gives the verified result. Only ocltune_enqueue runs such a
   * plan. Its list holds one launch, of a kernel that clCreateKernel does not find. */
  const char* needs_enqueue;
} ocltune_plan;

/* A buffer or an image of the application's, under its name in the problem. */
typedef struct ocltune_buffer {
  const char* name;
  cl_mem memory;
} ocltune_buffer;

/* How far the tuning of a plan on this machine has come. See ocltune_enable_tuning. */
typedef struct ocltune_tuning {
  /* Not 0 once calls try no further candidates. */
  int finished;
  /* The candidates so far, with those of earlier starts. */
  size_t tried;
  /* Of what calls now run over the default, as measured here. 1 if nothing was measured. */
  double speedup;
  /* What calls now run, as in "ROWS=4 TILE=32". */
  const char* config;
  /* For a log: all of this, and why the plan is not tuned further, if it is not. */
  const char* description;
} ocltune_tuning;

typedef struct ocltune_bests ocltune_bests;

/* NOLINTEND(readability-identifier-naming) */

/* On failure, these set `*bests` to null. The text is copied. */
ocltune_status ocltune_open_file(const char* path, ocltune_bests** bests);
ocltune_status ocltune_open_text(const char* text, size_t length, ocltune_bests** bests);
/* No look-up in it may be under way. Its plans stay valid; the programs, memory and queues that
 * ocltune_enqueue has kept are released with the last of them. Null is ignored. */
void ocltune_close(ocltune_bests* bests);

/* `source` is the OpenCL C that the application will build. Each of the problem's sizes must be
 * given. On failure, `*plan` is null. */
ocltune_status ocltune_look_up(ocltune_bests* bests, const char* problem, const char* source,
                               cl_device_id device, const ocltune_size* sizes, size_t size_count,
                               const ocltune_plan** plan);
/* The same, from a tuning for several objectives or under a requirement. `pick` is "knee", one of
 * the objectives, or a limit such as "power_w < 100"; null picks nothing. Where nothing is known to
 * meet a limit, the status is OCLTUNE_NO_CONFIGURATION. */
ocltune_status ocltune_pick(ocltune_bests* bests, const char* problem, const char* source,
                            cl_device_id device, const ocltune_size* sizes, size_t size_count,
                            const char* pick, const ocltune_plan** plan);
/* Once for each successful look-up. Null is ignored. */
void ocltune_release_plan(const ocltune_plan* plan);

/* Enqueues the whole plan after all that is in the queue. Pass each output, and each input that the
 * problem has only sample data for. They are used as they are; the library makes, fills and sets up
 * the other buffers, and builds the programs once. It waits for the device only where a loop or a
 * launch depends on a result. `done` may be null; otherwise the caller releases the event, which is
 * null on failure. */
ocltune_status ocltune_enqueue(const ocltune_plan* plan, cl_command_queue queue,
                               const ocltune_buffer* buffers, size_t buffer_count, cl_event* done);

/* Lets the plans that are looked up afterwards finish their tuning on a device that `bests` was not
 * tuned for. Each of a plan's first 12 calls of ocltune_enqueue then waits for the queue, tries one
 * shipped candidate on copies of the buffers, and runs the fastest that has matched the default.
 * Results are kept in `cache_folder`; null stands for `ocltune` in the user's cache folder. The
 * status is OCLTUNE_BAD_ARGUMENT if that cannot be written to. No look-up may be under way. */
ocltune_status ocltune_enable_tuning(ocltune_bests* bests, const char* cache_folder);
/* As of the plan's latest call. The texts are valid until this thread calls this again. */
ocltune_status ocltune_get_tuning(const ocltune_plan* plan, ocltune_tuning* tuning);

/* Null if the plan has no parameter or define of that name. */
const ocltune_value* ocltune_find_value(const ocltune_plan* plan, const char* name);

/* The cause of this thread's latest failure. Valid until its next one. */
const char* ocltune_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
