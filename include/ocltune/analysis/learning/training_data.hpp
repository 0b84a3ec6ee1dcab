#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/models/dataset.hpp"
#include "ocltune/store/formats/recording.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// What a model is about.
struct Subject {
  /// The problem's name, or the recording's.
  std::string name;
  /// What the costs are, where they are not times in ms.
  std::optional<std::string> objective;
  /// A problem's parameters, constraints and own sizes. A recording has none.
  std::optional<Plan> plan;
  std::string device;
  /// What the constraints see of the device.
  Scope device_properties;
};

struct TrainingData {
  Subject subject;
  Dataset measurements;
};

/// The columns named in `sizes` may later take any value. Throws Error for an unknown name, or for
/// a size that is not a number above zero.
TrainingData training_data(const Recording& recording, const std::string& name,
                           const std::vector<std::string>& sizes);

/// The stored trials of this problem on this device, at any sizes. Throws Error if there are none.
TrainingData training_data(const Problem& problem, const DeviceInfo& device, Store& store);

/// Whether it is a finite number above zero.
bool is_valid_size(const Value& value);

}  // namespace ocltune
