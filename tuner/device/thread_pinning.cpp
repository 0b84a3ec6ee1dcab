#include "ocltune/tuner/device/thread_pinning.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>

namespace ocltune {

void pin_cpu_driver_threads() {
  // PoCL pins thread N to core N, whatever taskset or a batch system has allowed.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  if (CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN)) setenv("POCL_AFFINITY", "1", 0);
}

}  // namespace ocltune
