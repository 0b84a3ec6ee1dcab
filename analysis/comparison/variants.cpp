#include "ocltune/analysis/comparison/variants.hpp"

#include <cmath>
#include <map>
#include <set>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

struct StatedCount {
  Resource resource;
  const char* key;
  Expression expression;
};

std::vector<StatedCount> stated_counts(const Problem& problem) {
  const auto& [flops, bytes, local_bytes] = problem.counts;
  std::vector<StatedCount> stated;
  if (flops) stated.push_back({Resource::compute, "flops", *flops});
  if (bytes) stated.push_back({Resource::memory, "bytes", *bytes});
  if (local_bytes) stated.push_back({Resource::local_memory, "local_bytes", *local_bytes});
  return stated;
}

/// The indices of the parameters that the counts read, directly or through defines.
std::vector<std::size_t> deciding_parameters(const Problem& problem, const Space& space) {
  std::set<std::string> used;
  const auto use = [&](const Expression& expression) {
    used.insert(expression.names().begin(), expression.names().end());
  };
  for (const StatedCount& count : stated_counts(problem)) use(count.expression);
  const SpaceSpec& spec = problem.plan.space;
  for (std::vector<std::size_t> order = define_order(spec); !order.empty(); order.pop_back()) {
    const Define& define = spec.defines[order.back()];
    if (used.contains(define.name)) use(define.value);
  }
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < space.parameters().size(); ++index) {
    if (used.contains(space.parameters()[index].name)) indices.push_back(index);
  }
  return indices;
}

}  // namespace

bool states_counts(const Problem& problem) { return !stated_counts(problem).empty(); }

Work work_of(const Problem& problem, const DeviceInfo& device, const Config& config) {
  const Scope scope =
      full_scope(problem.plan.space, constants_of(problem.plan.sizes, device), config);
  Work work;
  for (const StatedCount& count : stated_counts(problem)) {
    work[count.resource] = at_place(problem.origin + ": " + count.key, [&] {
      const Value value = count.expression.evaluate(scope);
      if (value.number() >= 0 && std::isfinite(value.number())) return value.number();
      throw Error(in_quotes(count.expression.text()) + " gives " + value.text() + " for " +
                  to_text(config) + "; a count must be 0 or more");
    });
  }
  return work;
}

Variants list_variants(const Problem& problem, const DeviceInfo& device, const Space& space,
                       std::size_t most) {
  const std::vector<std::size_t> deciding = deciding_parameters(problem, space);
  double combinations = 1;
  for (const std::size_t index : deciding) {
    combinations *= static_cast<double>(space.parameters()[index].values.size());
  }

  // A whole configuration stands for each variant, as the defines need every parameter.
  std::map<Point, Point> examples;
  Point key(deciding.size());
  const auto add = [&](std::span<const Level> point) {
    for (std::size_t at = 0; at < key.size(); ++at) key[at] = point[deciding[at]];
    examples.try_emplace(key, point.begin(), point.end());
  };
  const auto has_all = [&] { return static_cast<double>(examples.size()) == combinations; };
  const auto goes_on = [&] { return examples.size() < most && !has_all(); };

  // A few draws usually meet every variant, which spares listing a large space.
  Random random;
  for (std::size_t draws = 0; draws < 2 * most && goes_on(); ++draws) add(space.sample(random));
  bool saw_every_point = false;
  if (const PointList* listing = goes_on() ? space.listing() : nullptr) {
    std::size_t index = 0;
    while (index < listing->size() && goes_on()) add(listing->levels(index++));
    saw_every_point = index == listing->size();
  }

  Variants variants{.complete = saw_every_point || has_all()};
  for (const auto& [levels, point] : examples) {
    Variant& variant = variants.found.emplace_back();
    variant.work = work_of(problem, device, space.config(point));
    for (const std::size_t index : deciding) {
      const Parameter& parameter = space.parameters()[index];
      variant.config[parameter.name] = parameter.values[point[index]];
    }
  }
  return variants;
}

}  // namespace ocltune
