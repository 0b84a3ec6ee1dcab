#include "ocltune/tuner/tuning/sweep/case_edges.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "ocltune/runtime/size_rule.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/tuning/confirmation.hpp"
#include "ocltune/tuner/tuning/derived_sizes.hpp"

namespace ocltune {
namespace {

/// Beside the start's, the volume that is still cheap.
constexpr double cheap_growth = 4;

class EdgeChecks {
 public:
  EdgeChecks(const ServedCase& served, std::vector<Scope> passed, Reply& evidence)
      : served_(served),
        problem_(served.start.problem),
        passed_(std::move(passed)),
        evidence_(evidence) {
    for (const ShapeTuning* shape : served.all_shapes) {
      most_volume_ = std::max(most_volume_, volume_of(shape->sizes()));
      if (const Trial* untuned = shape->working_default()) {
        slowest_ms_ = std::max(slowest_ms_, shape->history.run_ms(*untuned));
      }
    }
    if (served.is_late) {
      most_volume_ = std::min(most_volume_, cheap_growth * volume_of(problem_.plan.sizes));
    }
  }

  void vary(const std::string& name) {
    std::set<std::int64_t> values;
    for (const ShapeTuning* shape : served_.all_shapes) {
      if (!shape->sizes().at(name).is_integer()) return;
      values.insert(shape->sizes().at(name).integer());
    }
    const auto found = served_.serves.find(name);
    const SizeRange range = found != served_.serves.end() ? found->second : SizeRange{};
    const auto whole = [](double bound) { return static_cast<std::int64_t>(std::ceil(bound)); };
    const std::int64_t low =
        std::max<std::int64_t>(range.from ? whole(*range.from) : *values.begin(), 1);
    const std::int64_t high = range.below ? whole(*range.below) - 1 : *values.rbegin();
    if (low >= high) return;
    // Where the very edge cannot be run, the nearest value that is like the others will do.
    const auto reach = [&](std::initializer_list<std::int64_t> nearest_first) {
      std::ranges::any_of(nearest_first, [&](std::int64_t value) {
        return value >= low && value <= high && passes(name, value);
      });
    };
    const std::int64_t step = common_divisor(name);
    const auto bits = [](std::int64_t value) { return static_cast<std::uint64_t>(value); };
    reach(
        {low, (low + step - 1) / step * step, static_cast<std::int64_t>(std::bit_ceil(bits(low)))});
    reach({high, high / step * step, static_cast<std::int64_t>(std::bit_floor(bits(high)))});
    // Two neighbours have no divisor in common, which opens the values between the multiples.
    reach({low + 1});
  }

 private:
  std::int64_t common_divisor(const std::string& name) const {
    std::int64_t divisor = 0;
    for (const Scope& sizes : passed_) {
      divisor = std::gcd(divisor, sizes.at(name).is_integer() ? sizes.at(name).integer() : 1);
    }
    return std::max<std::int64_t>(divisor, 1);
  }

  bool can_run(const std::string& name, const Scope& sizes) const {
    const DeviceInfo& device = served_.start.pool.device();
    if (volume_of(sizes) > most_volume_) return false;
    try {
      if (served_.settings.problem_at) served_.settings.problem_at(sizes);
      if (!problem_.derives_sizes) {
        return !broken_constraint(problem_.plan.space, constants_of(sizes, device), served_.config);
      }
      // The winner's derived sizes have shown which kinds of value it takes.
      if (!has_shape_of(sizes, passed_) || problem_.plan.sizes.at(name).integer() < 1) return false;
      const KernelDescription description =
          parse_kernel_description(problem_.description, problem_.plan.launches);
      return DerivedSize(problem_, description, device, name, served_.config,
                         served_.start.default_config())
          .can_run(sizes.at(name).integer());
    } catch (const Error&) {
      return false;
    }
  }

  bool passes(const std::string& name, std::int64_t value) {
    Scope sizes = problem_.plan.sizes;
    sizes[name] = value;
    if (!beyond_checks(sizes, passed_)) return true;
    if (!tried_.insert(sizes).second || !can_run(name, sizes)) return false;
    const std::optional<Reply> reply = try_at_sizes(
        served_.start.pool,
        {served_.config, served_.start.default_config(), finals_input_seed(served_.settings.seed)},
        sizes, derived_run_limit_ms(slowest_ms_), served_.reference_leaves_unwritten);
    if (!reply) return false;
    if (reply->trial.status != Status::ok) {
      evidence_.failed_sizes.push_back(sizes);
      return false;
    }
    evidence_.checked_sizes.push_back(sizes);
    passed_.push_back(sizes);
    return true;
  }

  const ServedCase& served_;
  const Problem& problem_;
  std::vector<Scope> passed_;
  Reply& evidence_;
  std::set<Scope> tried_;
  /// No more is asked of the device than the user's own shapes ask.
  double most_volume_ = 0;
  double slowest_ms_ = 0;
};

}  // namespace

void check_case_edges(const ServedCase& served, std::vector<Scope> passed, Reply& evidence) {
  const Problem& problem = served.start.problem;
  // Captured data fit their own sizes alone, and nobody looks up a library's sets by size.
  if (problem.plan.captured || !problem.outputs_checked || deployment_hooks(problem) != nullptr)
    return;
  EdgeChecks checks(served, std::move(passed), evidence);
  for (const std::string& name : names_of(problem.plan.sizes)) checks.vary(name);
}

}  // namespace ocltune
