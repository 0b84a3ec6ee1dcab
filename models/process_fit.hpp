#pragma once

#include "ocltune/models/cost_model.hpp"

namespace ocltune {

/// Sets the model's warp, the weights of its Gaussian process, and the combinations of variables
/// that help it and its trees. Learns from the first rows, so they should be in random order.
void fit_process(FittedModel& model, const std::vector<Input>& inputs,
                 const std::vector<double>& logs);

}  // namespace ocltune
