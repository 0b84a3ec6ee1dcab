#include "ocltune/models/rules.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

namespace ocltune {
namespace {

/// A split must remove this many times a row's variance, and this share of the whole variance.
constexpr double least_significance = 9;
constexpr double least_share = 0.004;

using Entries = std::set<double>;

/// The entries that splits have left to each variable, in the order of the splits.
using Path = std::vector<std::pair<std::size_t, Entries>>;

struct Leaf {
  std::vector<std::size_t> rows;
  Path path;
  double mean = 0;
  /// Its best split.
  double gain = 0;
  std::size_t variable = 0;
  Entries left;
  /// It parts numbers at a threshold, which is the greatest on the left.
  std::optional<double> threshold;
};

struct Tally {
  double entry = 0;
  double count = 0;
  double sum = 0;
};

std::string listed(const std::vector<Value>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(value.text());
  return fmt::format("{{{}}}", fmt::join(texts, ", "));
}

/// `held` and `all` are sorted.
std::string condition_text(const std::string& name, const std::vector<Value>& held,
                           const std::vector<Value>& all) {
  if (held.size() == 1) return name + " = " + held[0].text();
  const auto first = std::ranges::find(all, held.front());
  const auto last = std::ranges::find(all, held.back());
  if (all.back().is_number() && last - first + 1 == std::ssize(held)) {
    if (first == all.begin()) return name + " ≤ " + last->text();
    if (last + 1 == all.end()) return name + " ≥ " + first->text();
    return first->text() + " ≤ " + name + " ≤ " + last->text();
  }
  std::vector<Value> others;
  std::set_difference(all.begin(), all.end(), held.begin(), held.end(), std::back_inserter(others));
  if (others.size() == 1) return name + " ≠ " + others[0].text();
  return others.size() < held.size() ? name + " not in " + listed(others)
                                     : name + " in " + listed(held);
}

class RuleFinder {
 public:
  RuleFinder(const std::vector<Variable>& variables, const std::vector<Input>& inputs,
             const std::vector<double>& targets)
      : variables_(variables), inputs_(inputs), targets_(targets), everything_(inputs.size()) {
    std::iota(everything_.begin(), everything_.end(), 0);
    least_gain_ = std::max(least_share * variance_of(targets), 1e-12) * std::ssize(targets);
  }

  std::vector<Rule> find(std::size_t most) const {
    std::vector<Leaf> leaves = {make_leaf(everything_, {})};
    while (leaves.size() < most) {
      const auto best = std::ranges::max_element(leaves, {}, &Leaf::gain);
      if (best->gain == 0) break;
      Leaf parent = std::move(*best);
      const auto right = std::ranges::stable_partition(parent.rows, [&](std::size_t row) {
        return parent.left.contains(inputs_[row][parent.variable]);
      });
      *best = make_leaf({parent.rows.begin(), right.begin()}, path_to(parent, true));
      leaves.push_back(make_leaf({right.begin(), right.end()}, path_to(parent, false)));
    }
    std::ranges::stable_sort(leaves, {}, &Leaf::mean);
    std::vector<Rule> rules;
    rules.reserve(leaves.size());
    for (const Leaf& leaf : leaves) rules.push_back({describe(leaf), leaf.rows});
    return rules;
  }

 private:
  Path path_to(const Leaf& parent, bool left) const {
    Path path = parent.path;
    auto step = std::ranges::find(path, parent.variable, &Path::value_type::first);
    if (step == path.end()) step = path.emplace(step, parent.variable, entries_of(parent.variable));
    std::erase_if(step->second, [&](double entry) {
      const Value value = value_of(variables_[parent.variable], entry);
      return left !=
             (parent.threshold ? value.number() <= *parent.threshold : parent.left.contains(entry));
    });
    return path;
  }

  Leaf make_leaf(std::vector<std::size_t> rows, Path path) const {
    Leaf leaf{std::move(rows), std::move(path)};
    std::vector<double> targets;
    for (const std::size_t row : leaf.rows) targets.push_back(targets_[row]);
    leaf.mean = mean_of(targets);
    for (std::size_t variable = 0; variable < variables_.size(); ++variable) {
      try_splits(leaf, variable);
    }
    const auto count = static_cast<double>(targets.size());
    const double variance_left =
        (variance_of(targets) * count - leaf.gain) / std::max(count - 2, 1.0);
    if (count < 4 || leaf.gain < std::max(least_gain_, least_significance * variance_left)) {
      leaf.gain = 0;
    }
    return leaf;
  }

  void try_splits(Leaf& leaf, std::size_t variable) const {
    std::map<double, Tally> by_entry;
    for (const std::size_t row : leaf.rows) {
      Tally& tally = by_entry[inputs_[row][variable]];
      tally = {inputs_[row][variable], tally.count + 1, tally.sum + targets_[row] - leaf.mean};
    }
    std::vector<Tally> order;
    order.reserve(by_entry.size());
    for (const auto& entry : by_entry) order.push_back(entry.second);
    const Variable& named = variables_[variable];
    const auto try_prefixes = [&](double preference, bool by_threshold) {
      const auto count = static_cast<double>(leaf.rows.size());
      Tally left;
      std::size_t best_length = 0;
      for (std::size_t length = 1; length < order.size(); ++length) {
        left.count += order[length - 1].count;
        left.sum += order[length - 1].sum;
        const double gain = left.sum * left.sum * count / (left.count * (count - left.count));
        if (gain * preference <= leaf.gain) continue;
        leaf.gain = gain * preference;
        best_length = length;
      }
      if (best_length == 0) return;
      leaf.variable = variable;
      leaf.left.clear();
      for (std::size_t i = 0; i < best_length; ++i) leaf.left.insert(order[i].entry);
      leaf.threshold.reset();
      if (by_threshold) leaf.threshold = value_of(named, order[best_length - 1].entry).number();
    };
    const bool is_ordered = std::ranges::all_of(named.values, &Value::is_number);
    if (is_ordered) {
      std::ranges::sort(order, std::less(),
                        [&](auto& tally) { return value_of(named, tally.entry); });
      try_prefixes(1, true);
    }
    // A set of numbers is harder to read than a range, and fits noise more easily.
    if (!is_ordered || (order.size() <= 16 && leaf.rows.size() >= 8 * order.size())) {
      std::ranges::stable_sort(order, {},
                               [](const Tally& tally) { return tally.sum / tally.count; });
      try_prefixes(is_ordered ? 0.7 : 1, false);
    }
  }

  Entries entries_of(std::size_t variable) const {
    Entries entries;
    for (const Input& input : inputs_) entries.insert(input[variable]);
    return entries;
  }

  std::vector<Value> sorted_values(std::size_t variable, const Entries& entries) const {
    std::vector<Value> values;
    for (const double entry : entries) values.push_back(value_of(variables_[variable], entry));
    std::sort(values.begin(), values.end());
    return values;
  }

  std::string describe(const Leaf& leaf) const {
    std::vector<std::string> parts;
    for (const auto& [variable, entries] : leaf.path) {
      parts.push_back(condition_text(variables_[variable].name, sorted_values(variable, entries),
                                     sorted_values(variable, entries_of(variable))));
    }
    return fmt::format("{}", fmt::join(parts, " and "));
  }

  const std::vector<Variable>& variables_;
  const std::vector<Input>& inputs_;
  const std::vector<double>& targets_;
  std::vector<std::size_t> everything_;
  double least_gain_;
};

}  // namespace

std::vector<Rule> find_rules(const std::vector<Variable>& variables,
                             const std::vector<Input>& inputs, const std::vector<double>& targets,
                             std::size_t most) {
  return RuleFinder(variables, inputs, targets).find(most);
}

}  // namespace ocltune
