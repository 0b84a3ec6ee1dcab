#pragma once

#include <filesystem>

#include "ocltune/analysis/learning/training_data.hpp"
#include "ocltune/models/cost_model.hpp"

namespace ocltune {

constexpr int model_file_version = 2;

struct SavedModel {
  Subject subject;
  CostModel model;
};

void write_model(const std::filesystem::path& file, const Subject& subject,
                 const FittedModel& model);

/// Plain or gzipped. Throws Error for another kind of file, a damaged one, or a newer version.
SavedModel read_model(const std::filesystem::path& file);

}  // namespace ocltune
