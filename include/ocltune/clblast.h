/* Gives CLBlast the parameters that `ocltune tune clblast-gemm` and `clblast-gemv` found.
 * A program that includes this links CLBlast itself; the run-time library does not. */
#ifndef OCLTUNE_CLBLAST_H
#define OCLTUNE_CLBLAST_H

#include <clblast_c.h>

#include "ocltune/ocltune.h"

#define OCLTUNE_QUOTED(text) #text
#define OCLTUNE_DOTTED(major, minor, patch) \
  OCLTUNE_QUOTED(major) "." OCLTUNE_QUOTED(minor) "." OCLTUNE_QUOTED(patch)

#ifdef __cplusplus
extern "C" {
#endif
/* Stands for the kernels' source, so that bests hold for one version of CLBlast. That is the
 * version in the name of the loaded library's file, or `header_version` where there is none, as in
 * a static program. The text is valid until this thread's next call. */
const char* ocltune_clblast_source(const char* header_version);
#ifdef __cplusplus
}
#endif

#define OCLTUNE_CLBLAST_SOURCE \
  ocltune_clblast_source(      \
      OCLTUNE_DOTTED(CLBLAST_VERSION_MAJOR, CLBLAST_VERSION_MINOR, CLBLAST_VERSION_PATCH))

/* NOLINTBEGIN(modernize-use-nullptr,modernize-loop-convert): this is C as well. */

/* A part of ocltune_override_clblast, with the same result. `kernels` holds three names. */
static inline int ocltune_override_routine(ocltune_bests* bests, cl_device_id device,
                                           const char* problem, const char* const* kernels,
                                           CLBlastPrecision precision) {
  const ocltune_size size = {"precision", (double)precision};
  const ocltune_plan* plan = NULL;
  const ocltune_status status =
      ocltune_look_up(bests, problem, OCLTUNE_CLBLAST_SOURCE, device, &size, 1, &plan);
  if (status != OCLTUNE_OK) return status == OCLTUNE_UNKNOWN_PROBLEM ? 0 : -1;

  /* Another device's set may well be slower than what CLBlast ships for this one. */
  int result = plan->match == OCLTUNE_MATCH_EXACT || plan->match == OCLTUNE_MATCH_OTHER_DRIVER;
  const char* names[64];
  size_t values[64];
  size_t count = 0;
  for (; count < plan->value_count && count < 64; ++count) {
    names[count] = plan->values[count].name;
    values[count] = (size_t)plan->values[count].number;
  }
  /* Each kernel picks its own names from the list. */
  for (int kernel = 0; kernel < 3 && result == 1; ++kernel) {
    if (CLBlastOverrideParameters(device, kernels[kernel], precision, count, names, values) !=
        CLBlastSuccess) {
      result = -2;
    }
  }
  ocltune_release_plan(plan);
  return result;
}

/* Applies what `bests` holds for this device and this version of CLBlast, for the whole process.
 * Call it while no other thread uses CLBlast. Returns how many sets it applied, one for each tuned
 * routine and precision; the others stay as shipped. On failure it returns -1, with the cause in
 * ocltune_last_error(), or -2 if CLBlast refused a set. */
static inline int ocltune_override_clblast(ocltune_bests* bests, cl_device_id device) {
  static const char* const problems[] = {"clblast-gemm-deployed", "clblast-gemv-deployed"};
  static const char* const kernels[][3] = {{"Xgemm", "XgemmDirect", "GemmRoutine"},
                                           {"Xgemv", "XgemvFast", "XgemvFastRot"}};
  static const char* const copying_kernels[] = {"Pad", "Transpose", "Padtranspose"};
  int applied = 0;
  for (int set = 0; set < 4; ++set) {
    const CLBlastPrecision precision =
        set % 2 == 0 ? CLBlastPrecisionSingle : CLBlastPrecisionDouble;
    const int result =
        ocltune_override_routine(bests, device, problems[set / 2], kernels[set / 2], precision);
    if (result < 0) return result;
    /* The kernels that copy GEMM's operands were checked along with its own. */
    if (result == 1 && set < 2) {
      const int copies = ocltune_override_routine(bests, device, "clblast-gemm-deployed-copies",
                                                  copying_kernels, precision);
      if (copies < 0) return copies;
    }
    applied += result;
  }
  return applied;
}

/* The same, from the file that `ocltune export` wrote. */
static inline int ocltune_override_clblast_from(const char* path, cl_device_id device) {
  ocltune_bests* bests = NULL;
  if (ocltune_open_file(path, &bests) != OCLTUNE_OK) return -1;
  const int applied = ocltune_override_clblast(bests, device);
  ocltune_close(bests);
  return applied;
}

/* NOLINTEND(modernize-use-nullptr,modernize-loop-convert) */

#endif
