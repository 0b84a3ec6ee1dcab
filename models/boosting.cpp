#include "ocltune/models/boosting.hpp"

#include <xgboost/c_api.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace ocltune {
namespace {

constexpr int most_rounds = 800;
constexpr int patience = 50;

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) throw std::runtime_error(std::string("XGBoost: ") + XGBGetLastError());
}

Handle make_matrix(const FeatureMatrix& rows, std::size_t first, std::size_t count) {
  DMatrixHandle matrix = nullptr;
  check(XGDMatrixCreateFromMat_omp(rows[first].data(), count, rows.width(), NAN, &matrix, 1));
  return {matrix, XGDMatrixFree};
}

Handle make_booster(const Handle& training, const Handle& testing, std::uint64_t seed) {
  const DMatrixHandle cached[] = {training.get(), testing.get()};
  BoosterHandle booster = nullptr;
  check(XGBoosterCreate(cached, 2, &booster));
  Handle owner(booster, XGBoosterFree);
  // One thread: OpenMP's waiting threads spin, which is ruinous on a busy machine.
  const std::pair<const char*, std::string> settings[] = {
      {"nthread", "1"},
      {"verbosity", "0"},
      {"tree_method", "hist"},
      {"base_score", "0"},
      {"max_bin", "64"},
      {"max_depth", "7"},
      {"eta", "0.1"},
      {"min_child_weight", "4"},
      {"colsample_bynode", "0.3"},
      {"seed", std::to_string(seed % 1'000'000)}};
  for (const auto& [name, value] : settings) check(XGBoosterSetParam(booster, name, value.c_str()));
  return owner;
}

std::span<const float> predictions(const Handle& booster, const Handle& matrix) {
  constexpr int untransformed = 1;
  bst_ulong count = 0;
  const float* values = nullptr;
  check(XGBoosterPredict(booster.get(), matrix.get(), untransformed, 0, 0, &count, &values));
  return {values, count};
}

void copy_subtree(const nlohmann::json& source, int node, Tree& tree) {
  const int left = source.at("left_children")[node];
  const std::size_t place = tree.nodes.size();
  tree.nodes.push_back({left < 0 ? -1 : source.at("split_indices")[node].get<std::int32_t>(),
                        source.at("split_conditions")[node].get<float>()});
  if (left < 0) return;
  copy_subtree(source, left, tree);
  tree.nodes[place].right = static_cast<std::uint32_t>(tree.nodes.size());
  copy_subtree(source, source.at("right_children")[node], tree);
}

// In ocltune's own form, a saved model does not depend on XGBoost's version.
std::vector<Tree> first_trees(const Handle& booster, int count) {
  bst_ulong length = 0;
  const char* text = nullptr;
  check(XGBoosterSaveModelToBuffer(booster.get(), R"({"format": "json"})", &length, &text));
  const nlohmann::json model = nlohmann::json::parse(text, text + length);
  const nlohmann::json& sources =
      model.at("learner").at("gradient_booster").at("model").at("trees");
  std::vector<Tree> trees(count);
  for (int index = 0; index < count; ++index) copy_subtree(sources.at(index), 0, trees[index]);
  return trees;
}

}  // namespace

std::vector<Tree> boost_trees(const FeatureMatrix& rows, const std::vector<double>& targets,
                              std::size_t held_out, std::uint64_t seed) {
  const std::size_t learnt = rows.size() - held_out;
  const Handle training = make_matrix(rows, 0, learnt);
  const Handle testing = make_matrix(rows, learnt, held_out);
  const Handle booster = make_booster(training, testing, seed);
  const auto mean_error = [&] {
    const std::span<const float> predicted = predictions(booster, testing);
    double sum = 0;
    for (std::size_t i = 0; i < held_out; ++i) sum += std::abs(predicted[i] - targets[learnt + i]);
    return sum / static_cast<double>(held_out);
  };
  std::vector<float> gradients(learnt);
  std::vector<float> weights(learnt);
  double least_error = mean_error();
  int best_rounds = 0;
  for (int round = 1; round <= most_rounds && round <= best_rounds + patience; ++round) {
    const std::span<const float> predicted = predictions(booster, training);
    // Huber's loss as reweighted squares: a few wild times must not pull their neighbours along.
    const double usual_error = 2 * least_error + 1e-9;
    for (std::size_t row = 0; row < learnt; ++row) {
      const double error = predicted[row] - targets[row];
      weights[row] = static_cast<float>(usual_error / std::max(usual_error, std::abs(error)));
      gradients[row] = static_cast<float>(error) * weights[row];
    }
    check(XGBoosterBoostOneIter(booster.get(), training.get(), gradients.data(), weights.data(),
                                learnt));
    if (const double error = mean_error(); error < least_error) {
      least_error = error;
      best_rounds = round;
    }
  }
  return first_trees(booster, best_rounds);
}

}  // namespace ocltune
