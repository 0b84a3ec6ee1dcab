#include "ocltune/models/boosting.hpp"

#include <xgboost/c_api.h>

#include <cmath>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace ocltune {
namespace {

constexpr int most_rounds = 900;
constexpr int patience = 50;

using Handle = std::unique_ptr<void, int (*)(void*)>;

void check(int status) {
  if (status != 0) throw std::runtime_error(std::string("XGBoost: ") + XGBGetLastError());
}

// A round costs as much for a column that orders the rows like its neighbour, and trees gain
// nothing.
std::vector<std::int32_t> distinct_columns(const FeatureMatrix& rows) {
  std::vector<std::int32_t> kept = {0};
  for (std::size_t column = 1; column < rows.width(); ++column) {
    for (std::size_t row = 1; row < rows.size(); ++row) {
      const auto order = [&](std::size_t at) { return rows[row][at] <=> rows[row - 1][at]; };
      if (order(column) == order(kept.back())) continue;
      kept.push_back(static_cast<std::int32_t>(column));
      break;
    }
  }
  return kept;
}

Handle make_matrix(const FeatureMatrix& rows, const std::vector<std::int32_t>& columns,
                   std::size_t first, std::size_t count) {
  std::vector<float> values;
  values.reserve(count * columns.size());
  for (std::size_t row = first; row < first + count; ++row) {
    for (const std::int32_t column : columns) values.push_back(rows[row][column]);
  }
  DMatrixHandle matrix = nullptr;
  check(XGDMatrixCreateFromMat_omp(values.data(), count, columns.size(), NAN, &matrix, 1));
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
      {"max_depth", "8"},
      {"eta", "0.1"},
      {"min_child_weight", "20"},
      {"colsample_bynode", "0.5"},
      {"lambda", "100"},
      {"seed", std::to_string(seed % 1'000'000)}};
  for (const auto& [name, value] : settings) check(XGBoosterSetParam(booster, name, value.c_str()));
  return owner;
}

std::span<const float> predictions(const Handle& booster, const Handle& matrix) {
  // Type 1 asks for the untransformed sums of the trees.
  constexpr const char* request = R"({"type": 1, "training": false, "iteration_begin": 0,
                                      "iteration_end": 0, "strict_shape": false})";
  const bst_ulong* shape = nullptr;
  bst_ulong dimensions = 0;
  const float* values = nullptr;
  check(XGBoosterPredictFromDMatrix(booster.get(), matrix.get(), request, &shape, &dimensions,
                                    &values));
  return {values, shape[0]};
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
  const std::vector<std::int32_t> columns = distinct_columns(rows);
  const Handle training = make_matrix(rows, columns, 0, learnt);
  const Handle testing = make_matrix(rows, columns, learnt, held_out);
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
    const double usual_error = 4 * least_error + 1e-9;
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
  std::vector<Tree> trees = first_trees(booster, best_rounds);
  for (Tree& tree : trees) {
    for (Tree::Node& node : tree.nodes) {
      if (node.feature >= 0) node.feature = columns[node.feature];
    }
  }
  return trees;
}

}  // namespace ocltune
