#include "ocltune/models/explanation.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "ocltune/models/rules.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_values_shown = 16;
constexpr std::size_t most_paired_variables = 10;
constexpr std::size_t most_interactions = 5;
constexpr double least_interaction = 0.002;
constexpr std::size_t most_rules = 8;

/// Asks the model about measured configurations with some of their values changed.
class Experiment {
 public:
  Experiment(const CostModel& model, std::uint64_t seed) : model_(model) {
    for (const Dataset::Row& row : model.fitted().data.rows) {
      if (row.has_cost()) measured_.push_back(row.point);
    }
    Random random(seed);
    std::ranges::shuffle(measured_, random);
    const std::size_t count = model.variables().size() > 16 ? 256 : 512;
    for (std::size_t i = 0; i < count; ++i) {
      bases_.push_back(measured_[i % measured_.size()]);
      donors_.push_back(measured_[random() % measured_.size()]);
    }
    base_logs_ = model.predict_logs(bases_);
  }

  /// Its shares are plain variances.
  Importance importance(std::size_t variable) const {
    const std::vector<std::pair<double, double>> weighted = entries_shown(variable);
    const Variable& named = model_.variables()[variable];
    Importance result{named.name};
    std::vector<std::vector<double>> logs;
    std::vector<double> means(bases_.size());
    for (const auto& [entry, weight] : weighted) {
      std::vector<Input> changed = bases_;
      for (Input& input : changed) input[variable] = entry;
      logs.push_back(model_.predict_logs(changed));
      for (std::size_t base = 0; base < means.size(); ++base) {
        means[base] += weight * logs.back()[base];
      }
      result.effects.push_back(
          {value_of(named, entry), model_.fitted().scale.to_cost(mean_of(logs.back()))});
    }
    for (std::size_t i = 0; i < weighted.size(); ++i) {
      for (std::size_t base = 0; base < means.size(); ++base) logs[i][base] -= means[base];
      const double shift = mean_of(logs[i]);
      result.own_share += weighted[i].second * shift * shift;
      result.share += weighted[i].second * (shift * shift + variance_of(logs[i]));
    }
    return result;
  }

  /// Of each pair, as a plain variance: a quarter of the mean squared second difference.
  std::vector<Interaction> interactions(const std::vector<std::size_t>& among) const {
    std::vector<std::vector<double>> alone;
    std::vector<Interaction> all;
    for (std::size_t i = 0; i < among.size(); ++i) {
      alone.push_back(with_donated(among[i], among[i]));
      for (std::size_t j = 0; j < i; ++j) {
        std::vector<double> squares = with_donated(among[i], among[j]);
        for (std::size_t base = 0; base < squares.size(); ++base) {
          squares[base] += base_logs_[base] - alone[i][base] - alone[j][base];
          squares[base] *= squares[base];
        }
        all.push_back({model_.variables()[among[j]].name, model_.variables()[among[i]].name,
                       mean_of(squares) / 4});
      }
    }
    return all;
  }

  double variance() const { return variance_of(base_logs_); }

 private:
  /// Measured entries in the order of their values, each with the share of rows that it stands for.
  std::vector<std::pair<double, double>> entries_shown(std::size_t variable) const {
    std::map<double, double> shares;
    for (const Input& input : measured_) shares[input[variable]] += 1.0 / std::ssize(measured_);
    std::vector<std::pair<double, double>> all(shares.begin(), shares.end());
    const Variable& named = model_.variables()[variable];
    std::ranges::sort(all, std::less(), [&](auto& pair) { return value_of(named, pair.first); });
    if (all.size() <= most_values_shown) return all;
    std::vector<std::pair<double, double>> shown(most_values_shown);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      shown[i].first = all[i * (all.size() - 1) / (shown.size() - 1)].first;
    }
    for (std::size_t i = 0; i < all.size(); ++i) {
      shown[i * shown.size() / all.size()].second += all[i].second;
    }
    return shown;
  }

  std::vector<double> with_donated(std::size_t first, std::size_t second) const {
    std::vector<Input> changed = bases_;
    for (std::size_t base = 0; base < changed.size(); ++base) {
      changed[base][first] = donors_[base][first];
      changed[base][second] = donors_[base][second];
    }
    return model_.predict_logs(changed);
  }

  const CostModel& model_;
  std::vector<Input> measured_;
  std::vector<Input> bases_;
  std::vector<Input> donors_;
  std::vector<double> base_logs_;
};

std::vector<CostRule> cost_rules(const FittedModel& model) {
  std::vector<Input> inputs;
  std::vector<double> logs;
  for (const Dataset::Row& row : model.data.rows) {
    if (!row.has_cost()) continue;
    inputs.push_back(row.point);
    logs.push_back(model.scale.to_log(row.value));
  }
  std::vector<CostRule> rules;
  for (const Rule& rule : find_rules(model.data.variables, inputs, logs, most_rules)) {
    std::vector<double> own;
    for (const std::size_t row : rule.rows) own.push_back(logs[row]);
    const auto cost = [&](double share) { return model.scale.to_cost(quantile(own, share)); };
    rules.push_back({rule.condition, own.size(), {cost(0.5), cost(0.1), cost(0.9)}});
  }
  return rules;
}

FailureRule count_failures(const Dataset& data, const Rule& rule) {
  std::map<Status, std::size_t> counts;
  FailureRule found{rule.condition, rule.rows.size()};
  for (const std::size_t row : rule.rows) {
    if (!data.rows[row].has_failed()) continue;
    ++found.failed;
    if (++counts[data.rows[row].status] > counts[found.commonest]) {
      found.commonest = data.rows[row].status;
    }
  }
  return found;
}

/// The variables that vary, the most important first.
struct Ranking {
  std::vector<std::size_t> variables;
  std::vector<Importance> importances;
  /// What the shares are of.
  double variance = 0;
};

Ranking rank_variables(const CostModel& model, const Experiment& experiment) {
  std::vector<std::pair<std::size_t, Importance>> ranked;
  for (std::size_t variable = 0; variable < model.variables().size(); ++variable) {
    if (model.variables()[variable].values.size() < 2) continue;
    ranked.emplace_back(variable, experiment.importance(variable));
  }
  std::ranges::stable_sort(ranked, std::greater(), [](auto& pair) { return pair.second.share; });
  Ranking ranking;
  // Where constraints tie parameters together, one alone can move the cost more than all do.
  ranking.variance =
      std::max({experiment.variance(), ranked.empty() ? 0 : ranked[0].second.share, 1e-9});
  for (auto& [variable, importance] : ranked) {
    importance.share /= ranking.variance;
    importance.own_share /= ranking.variance;
    ranking.variables.push_back(variable);
    ranking.importances.push_back(std::move(importance));
  }
  return ranking;
}

}  // namespace

std::vector<Importance> importances_of(const CostModel& model, std::uint64_t seed) {
  return rank_variables(model, Experiment(model, seed)).importances;
}

Explanation explain(const CostModel& model, std::uint64_t seed) {
  const Experiment experiment(model, seed);
  auto [leading, importances, variance] = rank_variables(model, experiment);
  const std::size_t notable = std::ranges::count_if(
      importances, [](const Importance& one) { return one.share > least_interaction; });
  leading.resize(std::min(notable, most_paired_variables));

  Explanation result{.importances = std::move(importances), .rules = cost_rules(model.fitted())};
  result.interactions = experiment.interactions(leading);
  for (Interaction& interaction : result.interactions) interaction.share /= variance;
  std::erase_if(result.interactions, [](auto& pair) { return pair.share < least_interaction; });
  std::ranges::stable_sort(result.interactions, std::greater(), &Interaction::share);
  result.interactions.resize(std::min(result.interactions.size(), most_interactions));
  return result;
}

std::vector<FailureRule> explain_failures(const Dataset& data) {
  std::vector<Input> inputs;
  std::vector<double> failures;
  for (const Dataset::Row& row : data.rows) {
    inputs.push_back(row.point);
    failures.push_back(row.has_failed() ? 1 : 0);
  }
  const double usual_share = mean_of(failures);
  if (usual_share == 0) return {};
  std::vector<Rule> rules = find_rules(data.variables, inputs, failures, most_rules);
  std::ranges::reverse(rules);
  std::vector<FailureRule> result;
  for (const Rule& rule : rules) {
    const FailureRule found = count_failures(data, rule);
    const double share = static_cast<double>(found.failed) / static_cast<double>(found.rows);
    if (share >= std::clamp(2 * usual_share, 0.25, 0.5)) result.push_back(found);
  }
  if (result.empty()) {
    Rule all{.rows = std::vector<std::size_t>(inputs.size())};
    std::iota(all.rows.begin(), all.rows.end(), 0);
    result.push_back(count_failures(data, all));
  }
  return result;
}

}  // namespace ocltune
