// Times one configuration of `mi` and the plain loop in turns, and prints the medians as JSON.
//   mi_speed ALIGNMENT|SEQUENCESxCOLUMNS DEVICE [NAME=VALUE...]
// Parameters that are left out keep their default. bench/mi.py calls it.

#include <fmt/core.h>

#include <cstdio>

#include "ocltune/kernels/mi/mi_problem.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/device/session.hpp"
#include "ocltune/tuner/statistics.hpp"
#include "ocltune/tuner/stopwatch.hpp"

using namespace ocltune;

namespace {

constexpr std::size_t max_rounds = 5;
constexpr double round_ms = 100;
constexpr double enough_ms = 2500;

Problem problem_for(const char* input) {
  std::size_t sequences = 0;
  std::size_t columns = 0;
  if (std::sscanf(input, "%zux%zu", &sequences, &columns) != 2) return mi_problem(input, {});
  return mi_problem(std::nullopt, {{"sequences", sequences}, {"columns", columns}});
}

void measure(const Problem& problem, Session& session, const std::vector<std::string>& settings) {
  const Scope constants = constants_of(problem.plan.sizes, session.info());
  Config config = default_config(problem.plan, Space(problem.plan.space, constants), constants);
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    config.at(setting.substr(0, equals)) = Value::from_text(setting.substr(equals + 1));
  }
  const auto workload = mi_workload().create({problem, &session, problem.plan.sizes, constants});
  workload->build(config);
  workload->prepare();
  workload->poison();
  workload->run();
  const Output output = workload->outputs().at(0);
  if (const auto mismatch = find_mismatch(output)) throw Error(*mismatch);
  Deviation deviation;
  add_deviation(output, deviation);

  std::vector<double> plain_ms;
  std::vector<double> compute_ms;
  std::vector<double> overhead_ms;
  for (const Stopwatch all; plain_ms.size() < max_rounds && all.elapsed_ms() < enough_ms;) {
    plain_ms.push_back(workload->host_baseline_ms().value());
    overhead_ms.push_back(workload->overhead_ms());
    for (const Stopwatch round; round.elapsed_ms() < round_ms;) {
      compute_ms.push_back(workload->run().time_ms);
    }
  }
  fmt::print(
      R"({{"sequences": {}, "columns": {}, "plain_ms": {}, "compute_ms": {}, "overhead_ms": {}, )"
      R"("max_error": {}}})"
      "\n",
      constants.at("sequences").text(), constants.at("columns").text(), median(plain_ms),
      median(compute_ms), median(overhead_ms), deviation.max_absolute);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw Error("usage: mi_speed ALIGNMENT|SEQUENCESxCOLUMNS DEVICE [NAME=VALUE...]");
    Session session(select_device(argv[2]));
    measure(problem_for(argv[1]), session, {argv + 3, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
