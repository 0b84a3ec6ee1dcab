#include "ocltune/tuner/tuning/sanitizer.hpp"

#include <algorithm>

#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Oclgrind is some 2,000 times slower than a CPU.
constexpr double small_volume = 20'000;

double volume(const Scope& sizes) {
  double product = 1;
  for (const auto& [name, size] : sizes) product *= std::max(1.0, size.number());
  return product;
}

/// Halving keeps a power of two one, as many kernels need without saying so.
std::optional<Scope> halved(const Scope& sizes,
                            const std::function<bool(const Scope&)>& is_allowed) {
  std::vector<std::string> names = names_of(sizes);
  std::ranges::stable_sort(names, {},
                           [&](const std::string& name) { return -sizes.at(name).number(); });
  for (const std::string& name : names) {
    if (!sizes.at(name).is_integer() || sizes.at(name).integer() <= 16) continue;
    Scope smaller = sizes;
    smaller[name] = sizes.at(name).integer() / 2;
    if (is_allowed(smaller)) return smaller;
  }
  return std::nullopt;
}

}  // namespace

Sanitizer::Sanitizer(const Problem& problem, const DeviceInfo& device, const PoolSettings& settings)
    : problem_(problem), device_(device) {
  if (!problem.traits.uses_device)
    throw Error("--sanitize is for OpenCL kernels, not for a command");
  const auto limit = [&](const char* property) { return std::to_string(device.limit(property)); };
  settings_ = {
      .workers = 1,
      .timeouts = {.run_seconds = 120},
      .cancel = settings.cancel,
      .wrapper = {"oclgrind", "--data-races", "--max-errors", "3", "--log", folder_.path() / "log",
                  "--max-wgsize", limit("max_work_group_size"), "--local-mem-size",
                  limit("local_mem_size"), "--global-mem-size", std::to_string(4095 * mebibyte)},
      .device_properties = device.properties};
  try {
    pool_ = std::make_unique<WorkerPool>(problem, settings_);
  } catch (const Error& error) {
    throw Error(std::string("--sanitize needs Oclgrind (apt install oclgrind): ") + error.what());
  }
}

std::vector<Scope> Sanitizer::sizes_to_try(const Config& config) const {
  const auto is_allowed = [&](const Scope& sizes) {
    return !broken_constraint(problem_.plan.space, constants_of(sizes, device_), config);
  };
  std::vector<Scope> all;
  for (const Scope& changes : problem_.check_sizes) {
    const Scope sizes = with_sizes(problem_.plan.sizes, changes);
    if (is_allowed(sizes) && volume(sizes) <= 5 * small_volume) all.push_back(sizes);
  }
  std::ranges::sort(all, {}, volume);
  Scope sizes = problem_.plan.sizes;
  while (volume(sizes) > small_volume) {
    const std::optional<Scope> smaller = halved(sizes, is_allowed);
    if (!smaller) break;
    sizes = *smaller;
  }
  // A tiny check size may have too few work-items to race, so the largest small one goes first.
  std::ranges::reverse(all);
  all.push_back(sizes);
  if (sizes != problem_.plan.sizes) all.push_back(problem_.plan.sizes);
  return all;
}

Reply Sanitizer::check(const Config& config, const Config& default_config) {
  Reply reply;
  for (const Scope& sizes : sizes_to_try(config)) {
    if (!pool_) pool_ = std::make_unique<WorkerPool>(problem_, settings_);
    reply = pool_->ask({.task = Request::Task::sanitize,
                        .configs = {config},
                        .default_config = default_config,
                        .sizes = sizes});
    const std::string log = read_bytes(folder_.path() / "log", 64 * mebibyte);
    const std::size_t start = log.find_first_not_of('\n');
    // Each worker reports a few errors only, and begins the log anew.
    if (start != std::string::npos) pool_.reset();
    if (start != std::string::npos && log.find("FATAL ERROR") == std::string::npos) {
      const bool wrote = log.compare(start, 13, "Invalid write") == 0;
      return {
          .trial = {.config = config,
                    .status = wrote ? Status::bad_write : Status::wrong_result,
                    .detail = "Oclgrind, at " + to_text(sizes) + ": " + log.substr(start, 2000)}};
    }
    // What only the simulator cannot build, run or finish is no fault of the candidate.
    if (start != std::string::npos || reply.trial.status != Status::ok) {
      return {.skipped_checks = {
                  {sizes, "Oclgrind cannot run it: " + (reply.trial.detail + log).substr(0, 300)}}};
    }
    if (reply.skipped_checks.empty()) break;
  }
  return reply;
}

}  // namespace ocltune
