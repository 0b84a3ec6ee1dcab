// Compares the picks of `tune --goal model` with random ones, on recordings: the mean relative
// error of a model of each, on the rows that it has not seen.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <string>

#include "ocltune/models/cost_model.hpp"
#include "ocltune/search/accuracy_strategy.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/formats/recording.hpp"

namespace {

using namespace ocltune;

constexpr std::size_t batch = 4;
constexpr std::size_t most_test_rows = 3000;

double error_after(Strategy& strategy, const Recording& recording, std::size_t budget) {
  std::map<Point, Observation> unseen;
  for (const Observation& row : recording.rows) unseen.emplace(row.point, row);
  std::vector<Observation> seen;
  while (seen.size() < budget && !unseen.empty()) {
    for (const Point& point : strategy.ask(std::min(batch, budget - seen.size()))) {
      strategy.tell(seen.emplace_back(unseen.extract(point).mapped()));
    }
  }
  std::vector<Input> inputs;
  std::vector<double> errors;
  for (const auto& [point, row] : unseen) {
    if (row.status != Status::ok || PointHash()(point) % unseen.size() >= most_test_rows) continue;
    inputs.emplace_back(point.begin(), point.end());
    errors.push_back(row.value);
  }
  const CostModel model(fit_cost_model(dataset_of(recording.space.parameters(), seen)));
  const std::vector<double> logs = model.predict_logs(inputs);
  for (std::size_t i = 0; i < logs.size(); ++i)
    errors[i] = std::abs(std::exp(logs[i]) / errors[i] - 1);
  return 100 * mean_of(errors);
}

void print_row(const std::string& name, const std::vector<double>& planned,
               const std::vector<double>& random) {
  fmt::print("{:<34}{:>10.2f}{:>10.2f}{:>8.2f}\n", name, mean_of(planned), mean_of(random),
             mean_of(planned) / mean_of(random));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) throw Error("usage: prediction_sampling BUDGET REPEATS RECORDING...");
  const std::size_t budget = std::stoul(argv[1]);
  const std::size_t repeats = std::stoul(argv[2]);
  fmt::print("{:<34}{:>10}{:>10}{:>8}\n", "error in %", "planned", "random", "ratio");
  std::vector<double> all_planned;
  std::vector<double> all_random;
  for (const std::filesystem::path file : std::span(argv + 3, argv + argc)) {
    const Recording recording = read_recording(file);
    const Space& space = recording.space;
    std::vector<double> planned;
    std::vector<double> random;
    for (std::uint64_t seed = 0; seed < repeats; ++seed) {
      planned.push_back(error_after(*make_accuracy_strategy(space, {seed}), recording, budget));
      random.push_back(error_after(*make_strategy("random", space, {seed}), recording, budget));
    }
    print_row(file.filename(), planned, random);
    all_planned.push_back(mean_of(planned));
    all_random.push_back(mean_of(random));
  }
  print_row("mean", all_planned, all_random);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
