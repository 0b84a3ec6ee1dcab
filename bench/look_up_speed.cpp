// Times the run-time library's C interface on the first device.
// Usage: look_up_speed BESTS.json PROBLEM SOURCE.cl NAME=SIZE...
#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "ocltune/base/files.hpp"
#include "ocltune/base/statistics.hpp"
#include "ocltune/base/stopwatch.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/ocltune.h"

namespace {

void require(ocltune_status status) {
  if (status == OCLTUNE_OK) return;
  fmt::print(stderr, "{}\n", ocltune_last_error());
  std::exit(1);
}

template <typename Action>
void report(const char* what, int calls_a_sample, Action action) {
  std::vector<double> times_us;
  for (int sample = 0; sample < 101; ++sample) {
    const ocltune::Stopwatch stopwatch;
    for (int call = 0; call < calls_a_sample; ++call) action();
    times_us.push_back(1000 * stopwatch.elapsed_ms() / calls_a_sample);
  }
  fmt::print("{:<24} median {:9.2f} us, first sample {:9.2f} us\n", what, ocltune::median(times_us),
             times_us.front());
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 5) {
    fmt::print(stderr, "Usage: look_up_speed BESTS.json PROBLEM SOURCE.cl NAME=SIZE...\n");
    return 2;
  }
  const std::string source = ocltune::read_text(argv[3], ocltune::mebibyte);
  std::vector<ocltune_size> sizes;
  for (int index = 4; index < argc; ++index) {
    char* value = argv[index];
    const char* name = strsep(&value, "=");
    sizes.push_back({name, value != nullptr ? std::atof(value) : 0});
  }
  cl_device_id device = ocltune::select_device("").id;

  ocltune_bests* bests = nullptr;
  report("load and close the file", 1, [&] {
    ocltune_close(bests);
    require(ocltune_open_file(argv[1], &bests));
  });
  const auto look_up = [&] {
    const ocltune_plan* plan = nullptr;
    require(
        ocltune_look_up(bests, argv[2], source.c_str(), device, sizes.data(), sizes.size(), &plan));
    ocltune_release_plan(plan);
  };
  report("look up a new size", 1, [&] {
    look_up();
    sizes.front().value += 1;
  });
  report("repeat a look-up", 1000, look_up);
  ocltune_close(bests);
}
