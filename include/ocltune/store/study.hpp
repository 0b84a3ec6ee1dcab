#pragma once

#include <string>

#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// An entry that says what it is the best of, but holds no configuration yet.
BestEntry blank_entry(const Problem& problem, const DeviceInfo& device);

/// The present moment, as `measured_at` holds it.
std::string now_text();

/// What the store files a problem's failures under.
struct ProblemKey {
  std::string id;
  /// Of the name, source and launches alone, which is all that format version 1 recorded.
  std::string code_id;
  /// Stands for the data and the code of a program that built the problem.
  std::string input;
};

ProblemKey key_of(const BestEntry& entry);

/// One problem, with its exact inputs and sizes, on one device and driver. Its trials stand for
/// one another's repeats; those of any other study are at most priors.
struct Study {
  std::string key;
  std::string name;
  /// Equal for studies that differ only in sizes, input data or device.
  std::string version;
  Scope sizes;
  DeviceInfo device;
  /// Stands for the check sizes, which are no part of the key: a trial is `verified` for one set.
  /// Never 0.
  std::int64_t checks = 1;
  /// Set by study_of().
  ProblemKey problem;
  /// Set by study_of(): format version 1's `version`, and what it hashed for the key before the
  /// sizes and after the driver.
  struct {
    std::string version;
    std::string head;
    std::string tail;
  } version_1;
};

Study study_of(const Problem& problem, const DeviceInfo& device);

/// Whether a study from the store, in whichever format version it began, is `own` from study_of().
bool is_same_study(const Study& stored, const Study& own);

}  // namespace ocltune
