#include <fmt/format.h>

#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/kernels/probe/probe.hpp"

namespace ocltune::cli {
namespace {

void print_figures(const ProbeResult& result) {
  const Scope& figures = result.figures;
  const auto shown = [&](const std::string& name, const std::string& unit) -> std::string {
    const auto figure = figures.find(name);
    return figure == figures.end() ? "-" : rounded_text(figure->second.number()) + " " + unit;
  };
  const auto row = [&](const std::string& label, const std::string& name) {
    fmt::print("  {:<24}{:>12}{:>13}{:>16}\n", label, shown(name + "_gbs", "GB/s"),
               shown(name + "_ns", "ns"), shown(name + "_cycles", "cycles"));
  };
  fmt::print("{}: {} compute units at {} MHz\n", result.device.name,
             result.device.limit("max_compute_units"), result.device.limit("max_clock_frequency"));
  fmt::print("Arithmetic  float {}, double {}\n", shown("float_gflops", "GFLOP/s"),
             shown("double_gflops", "GFLOP/s"));
  fmt::print("{:<26}{:>12}{:>29}\n", "Memory", "bandwidth", "4 bytes, for a compute unit");
  row("global read", "global_read");
  row("global write", "global_write");
  row("global update in place", "global_update");
  row("global latency", "global_latency");
  row("local read", "local_read");
  row("local write", "local_write");
  row("local latency", "local_latency");
  fmt::print("Launch      {} until a kernel starts, {} until the host has it back\n",
             shown("launch_latency_us", "us"), shown("launch_round_trip_us", "us"));
  fmt::print("Transfers   {} to the device, {} from it\n", shown("upload_gbs", "GB/s"),
             shown("download_gbs", "GB/s"));
}

class ProbeCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("--device", options_.device, "As for tune; `ocltune devices` lists them");
    arguments.add("--store", options_.store, "Where the figures are kept; as for tune");
    arguments.flag("--json", options_.json, "Print JSON");
    arguments.example("ocltune probe --device gpu");
  }

  int run() override {
    Store store(options_.store_path());
    const ProbeResult result =
        probe_device(WorkerOptions().pool_settings(options_),
                     [](const std::string& name) { fmt::print(stderr, "Measuring {}\n", name); });
    if (options_.json) {
      JsonOutput json;
      json.set("device", device_json(result.device)).set("limits", result.figures);
      print_json(json.set("failures", result.failures));
    } else {
      print_figures(result);
    }
    for (const std::string& failure : result.failures) {
      fmt::print(stderr, "ocltune: no figures for {}\n", failure);
    }
    store_figures(store, result);
    return result.failures.empty() ? exit_done : exit_no_result;
  }

  ProblemOptions options_;
};

}  // namespace

CommandEntry probe_command() {
  return {"probe", "Measure and store a device's ceilings and memory costs", create<ProbeCommand>};
}

}  // namespace ocltune::cli
