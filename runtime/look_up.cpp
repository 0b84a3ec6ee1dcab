#include "ocltune/runtime/look_up.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/runtime/size_rule.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

using Entries = std::vector<const BestEntry*>;

/// What a configuration is taken to lose, at least, on a device that never ran it.
constexpr double unknown_slowdown = 2;
/// Where `default` is not stated, how many configurations are tried against the device's limits.
constexpr std::size_t most_defaults_tried = 10'000;

std::optional<double> measured_slowdown(const BestEntry& entry, const Config& config) {
  if (config == entry.config) return 1;
  const auto rival = entry.rivals.find(to_text(config));
  if (rival != entry.rivals.end()) return rival->second;
  if (config == entry.default_config && entry.speedup) return entry.speedup->value;
  return std::nullopt;
}

double assumed_slowdown(const BestEntry& entry, const Config& config) {
  if (const auto measured = measured_slowdown(entry, config)) return *measured;
  double worst = unknown_slowdown;
  for (const auto& rival : entry.rivals) worst = std::max(worst, rival.second.value_or(0));
  return worst;
}

class LookUp {
 public:
  LookUp(const Plan& plan, const DeviceInfo& device, std::span<const BestEntry> entries,
         std::span<const KnownFailure> failures)
      : plan_(plan),
        device_(device),
        constants_(constants_of(plan.sizes, device)),
        space_(plan.space, constants_),
        evidence_(plan.sizes, device, entries, failures) {
    const std::vector<std::string> size_names = names_of(plan.sizes);
    for (const BestEntry& entry : entries) {
      if (names_of(entry.plan.sizes) != size_names) continue;
      if (is_same_device(entry.device, device)) {
        own_.push_back(&entry);
      } else if (is_similar_device(entry.device, device)) {
        similar_.push_back(&entry);
      }
    }
    const auto nearness = [&](const BestEntry* entry) {
      return std::tuple(!has_asked_sizes(*entry), !entry->outputs_checked,
                        entry->serves && !lies_in(plan.sizes, *entry->serves),
                        size_distance(plan.sizes, entry->plan.sizes));
    };
    std::ranges::stable_sort(own_, {}, nearness);
    std::ranges::stable_sort(similar_, {}, nearness);
    if (!entries.empty()) {
      reason_ = "it was tuned only on other kinds of device, or with other names for its sizes";
      recorded_default_ = entries.front().default_config;
    }
  }

  Choice choose() {
    for (const bool same_driver : {true, false}) {
      for (const BestEntry* entry : own_) {
        if (is_same_driver(entry->device, device_) != same_driver) continue;
        const Match match = !same_driver              ? Match::other_driver
                            : has_asked_sizes(*entry) ? Match::exact
                                                      : Match::other_size;
        if (may_offer_winner(*entry)) return {entry->config, match, *entry};
      }
    }
    if (std::optional<Choice> borrowed = borrow()) return std::move(*borrowed);
    return choose_default();
  }

  Choice choose_default() { return {.config = runnable_default(), .reason = reason_}; }
  bool can_launch(const Config& config) const { return is_allowed(config) && !obstacle(config); }

 private:
  bool has_asked_sizes(const BestEntry& entry) const { return entry.plan.sizes == plan_.sizes; }

  /// Why `config` cannot be launched here, if it cannot.
  std::optional<std::string> obstacle(const Config& config) const {
    std::optional<std::string> found;
    const auto check = [&](const Launch& launch) {
      std::size_t local_bytes = 0;
      for (const BoundArgument& argument : launch.args) local_bytes += argument.local_bytes;
      if (!found) found = launch_obstacle(launch.global, launch.local, local_bytes, device_);
    };
    try {
      const Scope scope = full_scope(plan_.space, constants_, config);
      walk_launches(plan_.launches, scope, {check});
      for (const auto& scratch : scratch_counts(plan_)) evaluate_count(scratch.second, scope);
    } catch (const Error& error) {
      return error.what();
    }
    return found;
  }

  bool is_allowed(const Config& config) const {
    if (const auto point = space_.point(config)) return space_.contains(*point);
    // A stated default need not be among the listed values.
    try {
      return plan_.stated_default && config == default_config(plan_, space_, constants_);
    } catch (const Error&) {
      return false;
    }
  }

  std::optional<std::string> objection(const BestEntry& entry) {
    if (!is_allowed(entry.config)) return "the problem does not allow it at these sizes";
    if (auto doubt = evidence_.objection(entry.config, entry.device)) return doubt;
    if (entry.local_bytes > 0 && entry.local_bytes > device_.limit("local_mem_size")) {
      return "it needs more local memory than the device has";
    }
    return obstacle(entry.config);
  }

  bool may_offer_winner(const BestEntry& entry) {
    const std::optional<std::string> found = objection(entry);
    if (found && !has_refused_) {
      reason_ = "the best at " + to_text(entry.plan.sizes) + " (" + to_text(entry.config) +
                ") is not offered: " + *found;
      has_refused_ = true;
    }
    return !found;
  }

  /// A configuration that won nowhere must have been right on two devices at these very sizes.
  /// Its need of local memory is not recorded, so one of them must have no more than this one.
  bool may_offer_rival(const Config& config, const Entries& nearest) {
    Entries ran;
    std::ranges::copy_if(nearest, std::back_inserter(ran), [&](const BestEntry* other) {
      return has_asked_sizes(*other) && other->outputs_checked && measured_slowdown(*other, config);
    });
    const auto is_no_larger = [&](const BestEntry* other) {
      return other->device.limit("local_mem_size") <= device_.limit("local_mem_size");
    };
    return ran.size() >= 2 && std::ranges::any_of(ran, is_no_larger) && is_allowed(config) &&
           !evidence_.has_failed_anywhere(config) && !obstacle(config);
  }

  /// Each similar device's entry of the nearest size.
  Entries nearest_of_each_device() const {
    Entries nearest;
    for (const BestEntry* entry : similar_) {
      const auto is_same = [&](const BestEntry* other) {
        return is_same_device(entry->device, other->device);
      };
      if (std::ranges::none_of(nearest, is_same)) nearest.push_back(entry);
    }
    return nearest;
  }

  /// The log of the product of its slowdowns. A device that was tuned at a far size counts less.
  double regret(const Config& config, const Entries& nearest) const {
    double sum = 0;
    for (const BestEntry* other : nearest) {
      sum += std::log(assumed_slowdown(*other, config)) /
             (1 + size_distance(plan_.sizes, other->plan.sizes));
    }
    return sum;
  }

  std::optional<Choice> borrow() {
    struct Candidate {
      Config config;
      const BestEntry* entry;
      std::pair<double, bool> rank;
    };
    const Entries nearest = nearest_of_each_device();
    std::vector<Candidate> candidates;
    const auto add = [&](const Config& config, const BestEntry* entry) {
      candidates.push_back(
          {config, entry, {regret(config, nearest), !is_same_vendor(entry->device, device_)}});
    };
    for (const BestEntry* entry : similar_) add(entry->config, entry);
    for (const BestEntry* other : nearest) {
      if (!has_asked_sizes(*other) || nearest.size() < 2) continue;
      for (const auto& [text, slowdown] : other->rivals) {
        if (slowdown) add(config_from_text(text), other);
      }
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::rank);

    for (const auto& [config, entry, rank] : candidates) {
      if (config == entry->config ? may_offer_winner(*entry) : may_offer_rival(config, nearest)) {
        return Choice{config, Match::similar_device, *entry};
      }
    }
    return std::nullopt;
  }

  Config unstated_default() {
    // Tuning has found out which configuration is the first that works.
    if (can_launch(recorded_default_)) return recorded_default_;
    Config config;
    std::size_t tried = 0;
    space_.for_each([&](const Point& point) {
      config = space_.config(point);
      return obstacle(config) && ++tried < most_defaults_tried;
    });
    return config;
  }

  Config runnable_default() {
    Config config = default_config(plan_, space_, constants_);
    if (!plan_.stated_default) config = unstated_default();
    const auto refusal = [&](const std::string& why) {
      const std::string sizes = plan_.sizes.empty() ? "" : " at " + to_text(plan_.sizes);
      return Error("nothing tuned suits " + device_.name + sizes + ", and the default (" +
                   to_text(config) + ") " + why + (has_refused_ ? "; " + reason_ : ""));
    };
    if (const auto found = obstacle(config)) throw refusal("cannot run there: " + *found);
    if (const auto found = evidence_.objection_to_default(config)) {
      throw refusal("is known to fail: " + *found + "; run 'ocltune tune' there");
    }
    return config;
  }

  const Plan& plan_;
  const DeviceInfo& device_;
  Scope constants_;
  Space space_;
  Evidence evidence_;
  /// Each with the nearest size first.
  Entries own_;
  Entries similar_;
  Config recorded_default_;
  std::string reason_ = "it has not been tuned";
  bool has_refused_ = false;
};

}  // namespace

Choice look_up(const Plan& plan, const DeviceInfo& device, std::span<const BestEntry> entries,
               std::span<const KnownFailure> failures) {
  return LookUp(plan, device, entries, failures).choose();
}

Choice look_up_default(const Plan& plan, const DeviceInfo& device,
                       std::span<const BestEntry> entries) {
  return LookUp(plan, device, entries, {}).choose_default();
}

std::vector<Config> launchable(const Plan& plan, const DeviceInfo& device,
                               std::vector<Config> configs) {
  const LookUp limits(plan, device, {}, {});
  std::erase_if(configs, [&](const Config& config) { return !limits.can_launch(config); });
  return configs;
}

}  // namespace ocltune
