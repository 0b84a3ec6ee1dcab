#include "ocltune/runtime/online/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/runtime/size_rule.hpp"

namespace ocltune {
namespace {

using Entries = std::vector<const BestEntry*>;

constexpr std::size_t most_devices = 8;
constexpr std::size_t most_further_winners = 16;
/// The application's user has seen enough of its crashes by then.
constexpr std::size_t most_deaths = 3;

// The rest are on the scale of the log of a time.
/// How far a candidate usually lies from what the tuned devices suggest.
constexpr double spread = 0.3;
/// Of its square, the share that no similar candidate has in common with it.
constexpr double own_share = 0.05;
/// So many standard deviations speak for a candidate of which little is known.
constexpr double optimism = 2;
/// What is expected of a configuration that is unlike all that a device has measured.
constexpr double unknown = 0.7;
/// A failure, or anything slower than this behind the fastest, counts as this.
constexpr double worst = 1;

/// At sizes that leave other remainders than the checks did, a kernel may write far astray.
bool vouches_for(const BestEntry& entry, const Scope& sizes) {
  if (!entry.outputs_checked || names_of(entry.plan.sizes) != names_of(sizes)) return false;
  std::vector<Scope> passed = {entry.plan.sizes};
  for (const Scope& checked : entry.checked_sizes) passed.push_back(with_sizes_of(entry, checked));
  return has_shape_of(sizes, passed);
}

/// Devices of this kind come first, and then the nearest sizes.
Entries usable_entries(const Scope& sizes, const DeviceInfo& device,
                       std::span<const BestEntry> entries) {
  Entries usable;
  for (const BestEntry& entry : entries) {
    if (vouches_for(entry, sizes)) usable.push_back(&entry);
  }
  std::ranges::stable_sort(usable, {}, [&](const BestEntry* entry) {
    return std::pair(!is_similar_device(entry->device, device),
                     size_distance(sizes, entry->plan.sizes));
  });
  return usable;
}

/// The first entry of each device. Another kind of device counts only where there is none of this.
Entries first_of_each_device(const Entries& usable) {
  Entries firsts;
  for (const BestEntry* entry : usable) {
    if (firsts.size() == most_devices || entry->device.type != usable.front()->device.type) break;
    const auto is_same = [&](const BestEntry* other) {
      return is_same_device(entry->device, other->device);
    };
    if (std::ranges::none_of(firsts, is_same)) firsts.push_back(entry);
  }
  return firsts;
}

}  // namespace

OnlineTrial* leader_of(std::vector<OnlineTrial>& trials) {
  const auto found = std::find_if(trials.rbegin(), trials.rend(), [](const OnlineTrial& trial) {
    return trial.has_led && trial.failure.empty();
  });
  return found == trials.rend() ? nullptr : &*found;
}

/// A Gaussian process over the candidates alone, which takes its observations one at a time.
class Candidates::Estimate {
 public:
  /// `shift` is the variance of what all have in common, such as a device's speed.
  Estimate(const Candidates& candidates, std::vector<double> prior, double shift)
      : means(std::move(prior)), candidates_(candidates), shift_(shift) {
    for (std::size_t index = 0; index < means.size(); ++index)
      variances.push_back(prior_covariance(index, index));
  }

  void observe(std::size_t observed, double value) {
    const double deviation = std::sqrt(std::max(variances[observed], 1e-9));
    const double surprise = (value - means[observed]) / deviation;
    std::vector<double> factor(means.size());
    for (std::size_t index = 0; index < means.size(); ++index) {
      double covariance = prior_covariance(observed, index);
      for (const std::vector<double>& earlier : factors_)
        covariance -= earlier[observed] * earlier[index];
      factor[index] = covariance / deviation;
      means[index] += factor[index] * surprise;
      variances[index] = std::max(variances[index] - factor[index] * factor[index], 0.0);
    }
    factors_.push_back(std::move(factor));
  }

  std::vector<double> means;
  std::vector<double> variances;

 private:
  double prior_covariance(std::size_t left, std::size_t right) const {
    return shift_ + spread * spread *
                        (candidates_.similarity(left, right) + (left == right ? own_share : 0));
  }

  const Candidates& candidates_;
  double shift_;
  /// The columns of a Cholesky factor, one for each observation.
  std::vector<std::vector<double>> factors_;
};

Candidates::Candidates(const Plan& plan, const DeviceInfo& device,
                       std::span<const BestEntry> entries, const Config& offered,
                       const Filter& fits) {
  const Entries usable = usable_entries(plan.sizes, device, entries);
  const Entries firsts = first_of_each_device(usable);
  Evidence evidence(plan.sizes, device, entries);
  std::set<Config> shipped;
  const auto add = [&](const Config& config, const BestEntry& entry) {
    if (!evidence.has_failed_anywhere(config) || !evidence.objection(config, entry.device))
      shipped.insert(config);
  };
  for (const BestEntry* entry : firsts) {
    add(entry->config, *entry);
    for (const auto& [text, slowdown] : entry->rivals) {
      if (slowdown) add(config_from_text(text), *entry);
    }
  }
  const std::size_t most = shipped.size() + most_further_winners;
  for (const BestEntry* entry : usable) {
    if (shipped.size() < most) add(entry->config, *entry);
  }
  shipped.erase(offered);
  configs_ = launchable(plan, device, {shipped.begin(), shipped.end()});
  configs_.insert(configs_.begin(), offered);
  std::erase_if(configs_, std::not_fn(fits));
  starts_with_offer_ = !configs_.empty() && configs_.front() == offered;
  place_configs();
  expect_from(firsts);
}

void Candidates::place_configs() {
  std::map<std::string, std::set<Value>> values;
  for (const Config& config : configs_) {
    for (const auto& [name, value] : config) values[name].insert(value);
  }
  for (const Config& config : configs_) {
    std::vector<double>& places = places_.emplace_back();
    for (const auto& [name, all] : values) {
      const auto own = config.find(name);
      const auto rank = own == config.end() ? 0 : std::distance(all.begin(), all.find(own->second));
      places.push_back(static_cast<double>(rank) /
                       std::max(static_cast<double>(all.size()) - 1, 1.0));
    }
  }
}

double Candidates::similarity(std::size_t left, std::size_t right) const {
  double distance = 0;
  for (std::size_t parameter = 0; parameter < places_[left].size(); ++parameter) {
    const double apart = std::abs(places_[left][parameter] - places_[right][parameter]);
    if (apart > 0) distance += 0.15 + 0.5 * apart;
  }
  return std::exp(-distance);
}

void Candidates::expect_from(const Entries& entries) {
  expected_.assign(configs_.size(), 0);
  std::vector<std::string> texts(configs_.size());
  std::ranges::transform(configs_, texts.begin(),
                         [](const Config& config) { return to_text(config); });
  for (const BestEntry* entry : entries) {
    Estimate there(*this, std::vector(configs_.size(), unknown), 0);
    for (std::size_t index = 0; index < configs_.size(); ++index) {
      const auto rival = entry->rivals.find(texts[index]);
      if (configs_[index] == entry->config) {
        there.observe(index, 0);
      } else if (rival != entry->rivals.end() && rival->second) {
        there.observe(index, std::min(std::log(*rival->second), worst));
      }
    }
    for (std::size_t index = 0; index < configs_.size(); ++index) {
      expected_[index] += there.means[index] / static_cast<double>(entries.size());
    }
  }
}

std::optional<Config> Candidates::next(std::span<const OnlineTrial> trials,
                                       const Filter& has_died) const {
  if (trials.size() >= most_online_trials) return std::nullopt;
  double fastest = trials.empty() ? 1 : std::ranges::max(trials, {}, &OnlineTrial::speedup).speedup;
  if (fastest == 0) fastest = 1;
  Estimate here(*this, expected_, 1);
  std::vector<std::size_t> untried;
  std::size_t deaths = 0;
  for (std::size_t index = 0; index < configs_.size(); ++index) {
    const auto trial = std::ranges::find(trials, configs_[index], &OnlineTrial::config);
    if (trial != trials.end()) {
      here.observe(index, trial->failure.empty()
                              ? std::min(std::log(fastest / trial->speedup), worst)
                              : worst);
    } else if (has_died(configs_[index])) {
      ++deaths;
      here.observe(index, worst);
    } else {
      untried.push_back(index);
    }
  }
  if (untried.empty() || deaths >= most_deaths) return std::nullopt;
  if (starts_with_offer_ && untried.front() == 0) return configs_.front();
  return configs_[std::ranges::min(untried, {}, [&](std::size_t index) {
    return here.means[index] - optimism * std::sqrt(here.variances[index]);
  })];
}

}  // namespace ocltune
