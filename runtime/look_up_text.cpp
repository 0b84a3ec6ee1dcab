#include <array>

#include "ocltune/runtime/look_up.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/space/assignments.hpp"

namespace ocltune {

const char* match_name(Match match) {
  constexpr std::array names = {"exact", "other_size", "other_driver", "similar_device", "default"};
  return names.at(static_cast<std::size_t>(match));
}

std::string entry_place(const BestEntry& entry) {
  std::string place = entry.plan.name;
  if (!entry.objective.empty()) place += " for " + entry.objective;
  if (!entry.plan.sizes.empty()) place += " at " + to_text(entry.plan.sizes);
  place += " on " + entry.device.name;
  return entry.device.driver.empty() ? place : place + ", driver " + entry.device.driver;
}

std::string match_text(const Choice& choice) {
  std::string origin = choice.entry ? "from " + entry_place(*choice.entry) : choice.reason;
  if (choice.entry && choice.entry->serves && !choice.entry->serves->empty()) {
    origin += "; its case is " + condition_text(*choice.entry->serves);
  }
  const bool is_unchecked = choice.entry && is_unchecked_kernel(*choice.entry);
  return match_name(choice.match) +
         (" (" + origin + (is_unchecked ? "; outputs not checked)" : ")"));
}

Config config_from_text(std::string_view text) {
  Config config;
  for (Assignment& assignment : read_assignments(text, ' ')) {
    config.emplace(std::move(assignment.name), std::move(assignment.value));
  }
  return config;
}

}  // namespace ocltune
