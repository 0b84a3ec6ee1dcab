#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ocltune/problem/problem.hpp"

namespace ocltune {

struct TuneSettings;
struct TuneResult;

/// What applications get of a library that takes one configuration for all sizes.
struct Deployment {
  struct Shape {
    Scope sizes;
    double time_ms = 0;
    double shipped_ms = 0;
  };
  /// Every parameter, by the library's name for it.
  Config config;
  bool is_as_shipped = true;
  /// Where it was timed against what the library ships.
  std::vector<Shape> shapes;
  /// Why a faster choice was given up, if one was.
  std::vector<std::string> refusals;
};

/// How a workload's winners become a Deployment. tune() calls these for each kind of device.
struct DeploymentHooks {
  /// The part of a time budget that the search must leave.
  double (*seconds_needed)(double budget_seconds);
  /// Stores it as the best of deployed_name(). Nothing for an unfinished tuning.
  std::optional<Deployment> (*deploy)(const Problem&, const TuneSettings&, const TuneResult&);
  /// The line with which an application applies an exported file.
  const char* usage;
};

/// Null for a problem whose winners are used as they are.
const DeploymentHooks* deployment_hooks(const Problem& problem);

/// The name under which the store and exported files hold a problem's deployment.
inline std::string deployed_name(const std::string& problem) { return problem + "-deployed"; }

}  // namespace ocltune
