#include "ocltune/runtime/plan_finder.hpp"

#include <algorithm>
#include <cmath>

namespace ocltune {
namespace {

// An application may go through any number of sizes, or generate its sources.
constexpr std::size_t most_plans = 4096;
constexpr std::size_t most_sources = 256;

template <typename Plain>
void append_bytes(std::string& key, const Plain& plain) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  key.append(reinterpret_cast<const char*>(&plain), sizeof plain);
}

/// A size that was left out would launch the wrong range, so none has a default.
Scope all_sizes(const Plan& plan, std::span<const ocltune_size> given) {
  const auto refuse = [&](const std::string& message) {
    return StatusError(OCLTUNE_BAD_ARGUMENT, plan.name + ": " + message);
  };
  Scope sizes;
  for (const auto& [name, value] : given) {
    if (!plan.sizes.contains(name)) {
      throw refuse(unknown_name("size", name, names_of(plan.sizes)).what());
    }
    if (!std::isfinite(value)) throw refuse("the size " + in_quotes(name) + " is not finite");
    if (!sizes.emplace(name, as_size(value)).second) {
      throw refuse("the size " + in_quotes(name) + " is given twice");
    }
  }
  for (const auto& size : plan.sizes) {
    if (!sizes.contains(size.first)) {
      throw refuse("the size " + in_quotes(size.first) + " is missing; give every size");
    }
  }
  return sizes;
}

Choice choose(const Plan& plan, const DeviceInfo& device, const ChosenProblem& problem) {
  if (problem.why_untuned.empty()) {
    return problem.pick ? look_up_pick(plan, device, problem.entries, *problem.pick)
                        : look_up(plan, device, problem.entries);
  }
  Choice choice = problem.lacks_pick ? look_up_default(plan, device, problem.entries)
                                     : look_up(plan, device, {});
  choice.reason = problem.why_untuned;
  return choice;
}

}  // namespace

PlanFinder::~PlanFinder() {
  for (const auto& device : devices_) clReleaseDevice(device.first);
}

const PlanFinder::KnownSource& PlanFinder::identify(std::string_view name, std::string_view source,
                                                    std::string_view pick) {
  for (const KnownSource& known : sources_) {
    if (known.name == name && known.pick == pick && *known.text == source) return known;
  }
  std::string hash = source_hash(source);
  for (const ProblemBests& entries : problems_) {
    // A generated source stands for the one that it was made from.
    const std::optional<GeneratedSource>& generated = entries.front().plan.generated;
    if (generated && source_hash(generated->text) == hash) hash = generated->original_hash;
  }
  std::shared_ptr<const ChosenProblem> problem;
  try {
    problem = std::make_shared<ChosenProblem>(choose_problem(problems_, name, hash, pick));
  } catch (const StatusError&) {
    throw;
  } catch (const Error& error) {
    throw StatusError(OCLTUNE_AMBIGUOUS_PROBLEM, error.what());
  }
  if (problem->entries.empty()) {
    std::vector<std::string> names;
    for (const ProblemBests& entries : problems_) names.push_back(entries.front().plan.name);
    throw StatusError(OCLTUNE_UNKNOWN_PROBLEM, unknown_name("problem", name, names).what());
  }
  if (sources_.size() == most_sources) sources_.clear();
  sources_.push_back({std::string(name), std::string(pick),
                      std::make_shared<const std::string>(source), sources_seen_++,
                      std::move(problem)});
  return sources_.back();
}

const DeviceInfo& PlanFinder::describe(cl_device_id device) {
  if (const auto known = devices_.find(device); known != devices_.end()) return known->second;
  try {
    const DeviceInfo& info = devices_.emplace(device, describe_device(device)).first->second;
    clRetainDevice(device);
    return info;
  } catch (const Error& error) {
    throw StatusError(OCLTUNE_BAD_ARGUMENT, error.what());
  }
}

std::shared_ptr<const BoundPlan> PlanFinder::find(std::string_view name, std::string_view source,
                                                  cl_device_id device,
                                                  std::span<const ocltune_size> sizes,
                                                  std::string_view pick) {
  std::unique_lock lock(mutex_);
  const KnownSource& known = identify(name, source, pick);
  std::string key;
  append_bytes(key, known.serial);
  append_bytes(key, device);
  for (const ocltune_size& size : sizes) {
    key.append(size.name).push_back('\0');
    append_bytes(key, size.value);
  }
  if (const auto found = plans_.find(key); found != plans_.end()) return found->second;
  const DeviceInfo& info = describe(device);
  const std::shared_ptr<const ChosenProblem> problem = known.problem;
  std::shared_ptr<const std::string> text = known.text;
  lock.unlock();

  const ProblemBests& entries = problem->entries;
  const bool is_tuned = problem->why_untuned.empty();
  Plan plan = entries.front().plan;
  plan.sizes = all_sizes(plan, sizes);
  // Another source may mention any parameter.
  if (!is_tuned) plan.launch_only.clear();
  if (is_tuned && plan.generated) text = std::make_shared<const std::string>(plan.generated->text);
  const auto bound = at_place(plan.name, [&] {
    const Choice choice = choose(plan, info, *problem);
    if (!pick.empty() && !choice.entry && is_limited(*problem->pick, entries.front())) {
      throw Error("nothing is known to suit " + in_quotes(pick) + " here: " + choice.reason);
    }
    return std::make_shared<const BoundPlan>(plan, info, choice, text, problem);
  });

  lock.lock();
  if (plans_.size() == most_plans) plans_.clear();
  plans_.emplace(std::move(key), bound);
  return bound;
}

}  // namespace ocltune
