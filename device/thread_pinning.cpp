#include "ocltune/device/thread_pinning.hpp"

#include <sched.h>
#include <unistd.h>

#include <cstdlib>
#include <initializer_list>

namespace ocltune {

void pin_cpu_driver_threads() {
  // PoCL pins thread N to core N, whatever taskset or a batch system has allowed.
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  if (CPU_COUNT(&allowed) != sysconf(_SC_NPROCESSORS_ONLN)) return;
  // It aborts on a thread that has no such core.
  for (const char* name :
       {"POCL_MAX_PTHREAD_COUNT", "POCL_PTHREAD_MIN_THREADS", "POCL_CPU_MAX_CU_COUNT"}) {
    const char* threads = std::getenv(name);
    if (threads != nullptr && std::atoi(threads) > CPU_COUNT(&allowed)) return;
  }
  setenv("POCL_AFFINITY", "1", 0);
}

}  // namespace ocltune
