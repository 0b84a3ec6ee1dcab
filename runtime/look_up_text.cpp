#include <array>

#include "ocltune/runtime/look_up.hpp"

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
  const std::string origin = choice.entry ? "from " + entry_place(*choice.entry) : choice.reason;
  return match_name(choice.match) + (" (" + origin + ")");
}

Config config_from_text(std::string_view text) {
  Config config;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    const std::size_t equals = item.find('=');
    config.emplace(item.substr(0, equals), Value::from_text(item.substr(equals + 1)));
  }
  return config;
}

}  // namespace ocltune
