#include "ocltune/kernels/clblast/stored_sets.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "ocltune/kernels/built_in.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune::blas {
namespace {

constexpr double slowest_rival = 1.3;

}  // namespace

std::vector<BestEntry> stored_bests_of(const Routine& routine, Store& store,
                                       const BestEntry& like) {
  const Value& precision = like.plan.sizes.at("precision");
  const Problem problem = open_problem(routine.name, {{"precision", precision}});
  std::vector<BestEntry> bests = current_bests(problem, known_bests(problem, store));
  std::erase_if(bests, [&](const BestEntry& entry) {
    return !is_same_device(entry.device, like.device) ||
           entry.plan.sizes.at("precision") != precision;
  });
  return bests;
}

std::vector<Config> promising_sets(const Kernel& kernel, const std::vector<BestEntry>& bests,
                                   std::size_t most) {
  std::vector<Config> sets;
  std::map<Config, double> merits;
  const auto credit = [&](const Config& config, double merit) {
    if (config.at("VARIANT") != kernel.variant) return;
    if (!merits.contains(config)) sets.push_back(config);
    merits[config] += merit;
  };
  for (const BestEntry& entry : bests) {
    // Noise could carry such a set through the races, and it has nothing to gain.
    if (entry.speedup && entry.speedup->is_tie()) continue;
    credit(entry.config, 1);
    for (const auto& [text, slowdown] : entry.rivals) {
      if (slowdown && *slowdown < slowest_rival)
        credit(config_from_text(text), slowest_rival - *slowdown);
    }
  }
  std::ranges::stable_sort(sets, std::greater(),
                           [&](const Config& config) { return merits.at(config); });
  sets.resize(std::min(sets.size(), most));
  return sets;
}

/// One plan stands for every device in an exported file, so its lists hold any value.
BestEntry deployed_entry(BestEntry blank, const std::string& name, const Config& config,
                         const Config& shipped) {
  blank.objective.clear();
  blank.plan = {.name = name, .sizes = {{"precision", blank.plan.sizes.at("precision")}}};
  for (const std::string& parameter : names_of(shipped)) {
    if (parameter == "VARIANT") continue;
    blank.plan.space.parameters.push_back(
        {parameter,
         Expression(parameter == threshold_name ? "list(range(4097))" : "list(range(1025))")});
    blank.config[parameter] = config.at(parameter);
    blank.default_config[parameter] = shipped.at(parameter);
  }
  return blank;
}

}  // namespace ocltune::blas
