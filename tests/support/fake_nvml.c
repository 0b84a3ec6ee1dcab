// Stands in for NVIDIA's management library, with the units and the errors of nvml.h. Its cards:
//   0000:3b:00 draws 250 W, and updates its energy counter every 100 ms;
//   0000:5e:00 is older than Volta, draws 90 W, and is too hot;
//   0000:86:00 supports no reading; 0000:af:00 is closed to this user.

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { success, uninitialized, invalid_argument, not_supported, no_permission, not_found = 6 };
enum { idle = 0x1, thermal_slowdown = 0x20 };
enum { sm_clock = 1 };

typedef struct {
  unsigned long bus;
  unsigned milliwatts;
  bool has_counter;
  unsigned sm_mhz;
  unsigned long long reasons;
} Card;

static const Card cards[] = {{0x3b, 250000, true, 1980, idle},
                             {0x5e, 90000, false, 607, thermal_slowdown},
                             {0x86, 0, false, 0, 0}};
static bool is_initialized = false;

// NOLINTBEGIN(readability-identifier-naming): the library's names.
int nvmlInit_v2(void) {
  is_initialized = true;
  return success;
}

const char* nvmlErrorString(int result) {
  if (result == not_supported) return "Not Supported";
  if (result == no_permission) return "Insufficient Permissions";
  return result == not_found ? "Not Found" : "Unknown Error";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, const Card** handle) {
  if (!is_initialized) return uninitialized;
  const char* domain_end = strchr(address, ':');
  if (domain_end == NULL) return invalid_argument;
  const unsigned long bus = strtoul(domain_end + 1, NULL, 16);
  for (size_t i = 0; i < sizeof cards / sizeof *cards; ++i) {
    if (cards[i].bus != bus) continue;
    *handle = &cards[i];
    return success;
  }
  return bus == 0xaf ? no_permission : not_found;
}

int nvmlDeviceGetTotalEnergyConsumption(const Card* card, unsigned long long* millijoules) {
  if (!card->has_counter) return not_supported;
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  const unsigned long long updates = now.tv_sec * 10ULL + now.tv_nsec / 100000000;
  *millijoules = updates * card->milliwatts / 10;
  return success;
}

int nvmlDeviceGetPowerUsage(const Card* card, unsigned* milliwatts) {
  *milliwatts = card->milliwatts;
  return card->milliwatts > 0 ? success : not_supported;
}

int nvmlDeviceGetClockInfo(const Card* card, int type, unsigned* mhz) {
  *mhz = type == sm_clock ? card->sm_mhz : 2619;
  return card->sm_mhz > 0 ? success : not_supported;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const Card* card, unsigned long long* reasons) {
  *reasons = card->reasons;
  return success;
}
// NOLINTEND(readability-identifier-naming)
