#include "ocltune/runtime/evidence.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/runtime/size_rule.hpp"

namespace ocltune {
namespace {

bool has_same_names(const Scope& left, const Scope& right) {
  return std::ranges::equal(left, right, {}, &Scope::value_type::first, &Scope::value_type::first);
}

std::size_t count_differences(const Scope& left, const Scope& right) {
  return std::ranges::count_if(
      left, [&](const auto& size) { return right.at(size.first) != size.second; });
}

bool is_same_setup(const DeviceInfo& left, const DeviceInfo& right) {
  return is_same_driver(left, right) && is_same_device(left, right);
}

/// One size alone, by lying beyond what passed, accounts for the failure.
bool is_explained(const KnownFailure& failure, const std::vector<Scope>& passed) {
  const auto is_neighbour = [&](const Scope& sizes) {
    return count_differences(failure.sizes, sizes) == 1;
  };
  return std::ranges::any_of(passed, is_neighbour) && beyond_checks(failure.sizes, passed);
}

template <typename Visit>
void for_each_listed(std::span<const BestEntry> entries, Visit visit) {
  std::set<const void*> seen;
  for (const BestEntry& entry : entries) {
    if (!entry.failures || !seen.insert(entry.failures.get()).second) continue;
    for (const KnownFailure& failure : *entry.failures) visit(failure);
  }
}

}  // namespace

bool is_fault(const KnownFailure& failure) {
  return failure.status == "wrong_result" || failure.status == "bad_write" ||
         failure.status == "crash";
}

std::vector<KnownFailure> listed_failures(std::span<const BestEntry> entries) {
  std::map<std::tuple<std::string, std::string, Scope, Config, bool>, const KnownFailure*> unique;
  for_each_listed(entries, [&](const KnownFailure& failure) {
    const KnownFailure*& kept = unique[{failure.device.identity(), failure.device.driver,
                                        failure.sizes, failure.config, failure.disqualified}];
    if (kept == nullptr || std::pair(is_fault(failure), failure.measured_at) >
                               std::pair(is_fault(*kept), kept->measured_at)) {
      kept = &failure;
    }
  });
  std::vector<KnownFailure> failures;
  failures.reserve(unique.size());
  for (const auto& item : unique) failures.push_back(*item.second);
  return failures;
}

std::vector<KnownFailure> implied_failures(const BestEntry& entry) {
  std::vector<KnownFailure> failures;
  const auto add = [&](Config config, const Scope& sizes, const char* status) {
    failures.push_back({entry.device, std::move(config), with_sizes_of(entry, sizes), status, false,
                        entry.measured_at});
  };
  for (const Scope& sizes : entry.failed_sizes) add(entry.config, sizes, "wrong_result");
  for (const FrontMember& member : entry.front.members) {
    if (member.config == entry.config) continue;
    for (const Scope& sizes : member.failed_sizes) add(member.config, sizes, "wrong_result");
  }
  if (!is_version_1(entry)) return failures;
  for (const auto& [config, slowdown] : entry.rivals) {
    if (!slowdown) add(config_from_text(config), {}, unknown_failure);
  }
  if (!entry.default_time_ms && entry.default_config != entry.config) {
    add(entry.default_config, {}, unknown_failure);
  }
  return failures;
}

Evidence::Evidence(const Scope& sizes, const DeviceInfo& device, std::span<const BestEntry> entries,
                   std::span<const KnownFailure> further_failures)
    : sizes_(sizes), device_(device) {
  for (const BestEntry& entry : entries) {
    if (!has_same_names(entry.plan.sizes, sizes)) continue;
    entries_.push_back(&entry);
    std::ranges::move(implied_failures(entry), std::back_inserter(implied_));
  }
  const auto add = [&](const KnownFailure& failure) {
    if (has_same_names(failure.sizes, sizes)) failures_.push_back(&failure);
  };
  for_each_listed(entries, add);
  std::ranges::for_each(further_failures, add);
  std::ranges::for_each(implied_, add);
}

Evidence::Results& Evidence::results_of(const Config& config) {
  const auto [found, is_new] = results_.try_emplace(config);
  Results& results = found->second;
  if (!is_new) return results;
  for (const BestEntry* entry : entries_) {
    const bool has_won = entry->config == config;
    if (has_won || (entry->default_time_ms && entry->default_config == config)) {
      results.passes.push_back({entry, entry->plan.sizes});
    }
    if (!has_won || is_unchecked_kernel(*entry)) continue;
    for (const Scope& sizes : entry->checked_sizes) {
      results.passes.push_back({entry, with_sizes_of(*entry, sizes)});
    }
  }
  for (const KnownFailure* failure : failures_) {
    if (failure->config != config) continue;
    // No pass disproves a fault, which may show only now and then.
    const auto disproves = [&](const Pass& pass) {
      return (failure->disqualified || !is_fault(*failure)) && pass.sizes == failure->sizes &&
             pass.entry->measured_at > failure->measured_at &&
             is_same_setup(pass.entry->device, failure->device);
    };
    if (std::ranges::none_of(results.passes, disproves)) results.failures.push_back(failure);
  }
  return results;
}

bool Evidence::is_here(const DeviceInfo& device) const { return is_same_setup(device, device_); }

std::string Evidence::failure_text(const KnownFailure& failure) const {
  std::string text = "it ended in " + failure.status;
  if (failure.disqualified) text += " at a check size, when it was tried";
  if (!failure.sizes.empty()) text += " at " + to_text(failure.sizes);
  if (!is_same_device(failure.device, device_)) return text + " on " + failure.device.name;
  return is_here(failure.device) ? text : text + " under the driver " + failure.device.driver;
}

std::optional<std::string> Evidence::failure_here(const Config& config) {
  for (const KnownFailure* failure : results_of(config).failures) {
    if (failure->sizes == sizes_ && is_here(failure->device)) return failure_text(*failure);
  }
  return std::nullopt;
}

bool Evidence::has_failed_anywhere(const Config& config) {
  return !results_of(config).failures.empty();
}

std::optional<std::string> Evidence::objection(const Config& config, const DeviceInfo& source) {
  const auto [found, is_new] =
      results_of(config).objections.try_emplace(source.identity() + source.driver);
  if (is_new) found->second = find_objection(config, source);
  return found->second;
}

std::optional<std::string> Evidence::find_objection(const Config& config,
                                                    const DeviceInfo& source) {
  if (auto failure = failure_here(config)) return failure;
  const Results& results = results_of(config);
  const bool is_own = is_same_device(source, device_);
  std::vector<Scope> passed;
  for (const Pass& pass : results.passes) {
    if (pass.sizes == sizes_ && is_here(pass.entry->device)) return std::nullopt;
    if (!is_own || is_same_setup(pass.entry->device, source)) passed.push_back(pass.sizes);
  }
  for (const KnownFailure* failure : results.failures) {
    const bool is_on_device = is_same_device(failure->device, device_);
    // What another device's limits forbid says nothing against what passed on this one.
    if (is_own && !is_on_device && !is_fault(*failure)) continue;
    if (failure->disqualified && failure->sizes != sizes_) continue;
    if ((is_on_device && !is_own) || failure->sizes == sizes_ || !is_explained(*failure, passed)) {
      return failure_text(*failure);
    }
  }
  if (passed.empty()) return "it has passed no check";
  return beyond_checks(sizes_, passed);
}

std::optional<std::string> Evidence::objection_to_default(const Config& config) {
  if (auto failure = failure_here(config)) return failure;
  const Results& results = results_of(config);
  std::vector<Scope> passed;
  for (const Pass& pass : results.passes) passed.push_back(pass.sizes);
  const bool has_shape = !passed.empty() && has_shape_of(sizes_, passed);
  for (const KnownFailure* failure : results.failures) {
    // A kernel that needs whole blocks is no less right for more of them.
    if (has_shape && !has_shape_of(failure->sizes, passed)) continue;
    const bool may_recur =
        is_fault(*failure) || (failure->status == "compile_error" && is_here(failure->device)) ||
        (failure->status == unknown_failure && is_same_device(failure->device, device_));
    if (may_recur && !failure->disqualified) {
      return objection(config, device_) ? std::optional(failure_text(*failure)) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace ocltune
