#include "ocltune/device/compile_time.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>
#include <random>
#include <string>

namespace ocltune {
namespace {

/// A driver may start a linker.
double processor_ms() {
  double total_ms = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    getrusage(who, &usage);
    for (const timeval& part : {usage.ru_utime, usage.ru_stime}) {
      total_ms += 1e3 * static_cast<double>(part.tv_sec) + 1e-3 * static_cast<double>(part.tv_usec);
    }
  }
  return total_ms;
}

double build_ms(const cl::Context& context, const cl::Device& device, const std::string& source,
                const std::string& options) {
  std::random_device random;
  const cl::Program fresh(context, fmt::format("{}\n\n__constant int ocltune_build_{}_{} = 0;\n",
                                               source, random(), random()));
  const double start_ms = processor_ms();
  fresh.build(device, options.c_str());
  // Some drivers generate machine code only when it is asked for.
  fresh.getInfo<CL_PROGRAM_BINARY_SIZES>();
  return std::round(10 * (processor_ms() - start_ms)) / 10;
}

}  // namespace

double compile_ms(const cl::Program& program, const cl::Device& device) {
  const cl::Context context = program.getInfo<CL_PROGRAM_CONTEXT>();
  // A process's first real build also loads the compiler.
  [[maybe_unused]] static const double first_ms =
      build_ms(context, device, "kernel void first(global float* x) { *x = sin(*x); }", "");
  return build_ms(context, device, program.getInfo<CL_PROGRAM_SOURCE>(),
                  program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>(device));
}

}  // namespace ocltune
