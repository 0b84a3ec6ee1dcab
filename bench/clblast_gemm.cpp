// SGEMM as an application sees it: as shipped, with ocltune's exported bests, and with the sets
// that clblast_tuner_xgemm ranked highest. All take turns on each shape, and all are checked.
// Usage: clblast_gemm BESTS.json [PEER_FOLDER] [MxNxK...]
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "ocltune/base/statistics.hpp"
#include "ocltune/clblast.h"
#include "ocltune/device/failure.hpp"
#include "ocltune/device/thread_pinning.hpp"
#include "ocltune/kernels/clblast/library.hpp"
#include "ocltune/kernels/clblast/product.hpp"
#include "ocltune/space/error.hpp"

using namespace ocltune;
using namespace ocltune::blas;

namespace {

constexpr int precision = 32;
constexpr std::size_t peer_sets = 10;
constexpr std::size_t fewest_rounds = 5;
constexpr double ms_a_shape = 500;

std::vector<Call> usual_shapes() {
  std::vector<Call> shapes;
  for (const auto [m, n, k] : std::vector<std::array<std::size_t, 3>>{{5, 5, 5},
                                                                      {20, 20, 20},
                                                                      {40, 40, 40},
                                                                      {77, 77, 77},
                                                                      {150, 150, 150},
                                                                      {300, 300, 300},
                                                                      {512, 512, 512},
                                                                      {1024, 1024, 1024},
                                                                      {1001, 999, 1003},
                                                                      {640, 384, 512},
                                                                      {2048, 128, 512},
                                                                      {96, 3000, 300},
                                                                      {1500, 1500, 16},
                                                                      {2000, 2, 2000},
                                                                      {3, 700, 900}}) {
    shapes.push_back({Function::gemm, m, n, k});
  }
  return shapes;
}

/// The peer tunes Xgemm alone. Here it runs at every size; where the shipped direct kernel would
/// run and is faster, the peer is credited with that.
std::vector<Config> peer_configs(const std::filesystem::path& folder, const Config& shipped) {
  std::multimap<double, Config> ranking;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (!file.path().filename().string().ends_with("_32.json")) continue;
    const auto json = nlohmann::json::parse(std::ifstream(file.path()));
    for (const auto& result : json.at("results")) {
      if (result.at("kernel") != "Xgemm") continue;
      Config config = shipped;
      for (const auto& [name, value] : result.at("parameters").items()) {
        if (config.contains(name)) config[name] = value.get<int>();
      }
      // The peer launches its kernel by itself. In a call of CLBlast before 1.6.3, these overrun C.
      if (config.at("GEMMK") == 1 && config.at("MWG") != config.at("NWG")) continue;
      config[threshold_name] = 0;
      ranking.emplace(result.at("time").get<double>(), config);
    }
  }
  if (ranking.empty()) throw Error(folder.string() + " holds no results of clblast_tuner_xgemm");
  std::vector<Config> configs;
  for (const auto& [time_ms, config] : ranking) {
    if (configs.size() < peer_sets && std::ranges::count(configs, config) == 0) {
      configs.push_back(config);
    }
  }
  return configs;
}

bool is_right(Product& product) {
  try {
    product.restore();
    product.run_ms();
    product.check_memory();
    return !find_mismatch(product.output("C"));
  } catch (const Failure&) {
    return false;
  }
}

/// Medians. A configuration that is wrong takes for ever.
std::vector<double> time_in_turns(const Device& device, Product& product,
                                  const std::vector<Config>& configs) {
  std::vector<std::size_t> running;
  for (std::size_t index = 0; index < configs.size(); ++index) {
    override_parameters(gemm_routine(), device.id, precision, configs[index]);
    if (is_right(product)) running.push_back(index);
  }
  std::vector<std::vector<double>> times_ms(configs.size());
  std::mt19937 random;
  const Stopwatch stopwatch;
  for (std::size_t round = 0; round < fewest_rounds || stopwatch.elapsed_ms() < ms_a_shape;
       ++round) {
    std::ranges::shuffle(running, random);
    for (const std::size_t index : running) {
      override_parameters(gemm_routine(), device.id, precision, configs[index]);
      const double first_ms = product.run_ms();
      times_ms[index].push_back(first_ms < 5 ? product.run_ms() : first_ms);
    }
  }
  std::vector<double> medians_ms;
  for (const auto& times : times_ms) medians_ms.push_back(times.empty() ? HUGE_VAL : median(times));
  return medians_ms;
}

int compare(const std::vector<std::string>& arguments) {
  pin_cpu_driver_threads();
  const Device device = select_device("");
  const Config shipped = current_parameters(gemm_routine(), device.id, precision);
  const int applied = ocltune_override_clblast_from(arguments.front().c_str(), device.id);
  if (applied < 0) throw Error(ocltune_last_error());
  std::vector<Config> configs = {shipped, current_parameters(gemm_routine(), device.id, precision)};
  fmt::print("{}\nshipped: {}\nocltune: {}\n", device.info.name, to_text(shipped),
             to_text(configs.back()));

  std::vector<Call> shapes;
  for (const std::string& argument : std::span(arguments).subspan(1)) {
    if (Call call; std::sscanf(argument.c_str(), "%zux%zux%zu", &call.m, &call.n, &call.k) == 3) {
      shapes.push_back(call);
    } else {
      std::ranges::move(peer_configs(argument, shipped), std::back_inserter(configs));
    }
  }
  const double direct_below = std::pow(shipped.at(threshold_name).number(), 3);
  Session session(device);
  bool all_right = true;
  fmt::print("{:>16} {:>11} {:>11} {:>11} {:>12} {:>9} {:>8}\n", "m x n x k", "shipped ms",
             "ocltune ms", "peer ms", "over shipped", "over peer", "GFLOP/s");
  for (const Call& call : shapes.empty() ? usual_shapes() : shapes) {
    Product product(session, call, precision, 1);
    const std::vector<double> ms = time_in_turns(device, product, configs);
    const auto multiplications = static_cast<double>(call.m * call.n * call.k);
    double peer_ms = configs.size() > 2 ? *std::min_element(ms.begin() + 2, ms.end()) : NAN;
    if (multiplications < direct_below) peer_ms = std::min(peer_ms, ms[0]);
    fmt::print("{:>16} {:11.3f} {:11.3f} {:11.3f} {:11.2f}x {:8.2f}x {:8.1f}\n",
               fmt::format("{}x{}x{}", call.m, call.n, call.k), ms[0], ms[1], peer_ms,
               ms[0] / ms[1], peer_ms / ms[1], 2e-6 * multiplications / ms[1]);
    std::fflush(stdout);
    all_right = all_right && std::isfinite(ms[1]);
  }
  if (!all_right) fmt::print("ocltune's result was wrong where its time is inf\n");
  return all_right ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 2) throw Error("usage: clblast_gemm BESTS.json [PEER_FOLDER] [MxNxK...]");
    return compare({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
}
