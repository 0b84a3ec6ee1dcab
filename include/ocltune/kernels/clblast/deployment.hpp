#pragma once

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// What applications get. An override holds at every size, so it is one set for each of a routine's
/// kernels, and for GEMM the size at which to change between them.
struct ClblastDeployment {
  struct Rung {
    Scope sizes;
    double time_ms = 0;
    double shipped_ms = 0;
  };
  /// Every parameter, by CLBlast's name.
  Config config;
  bool is_as_shipped = true;
  std::vector<Rung> ladder;
  /// Why a faster choice was given up, if one was.
  std::vector<std::string> refusals;
};

/// The name under which the store and exported files hold a problem's deployment.
inline std::string deployed_name(const std::string& problem) { return problem + "-deployed"; }

/// For tune(): a time budget less what deploy_clblast() needs. Other problems keep it whole.
TuneSettings before_deployment(const Problem& problem, TuneSettings settings);

/// Times the device's stored bests against CLBlast's own on a ladder of shapes. Checks and stores
/// the fastest choice that is nowhere slower. Nothing for other problems, or an unfinished tuning.
std::optional<ClblastDeployment> deploy_clblast(const Problem& problem,
                                                const TuneSettings& settings,
                                                const TuneResult& result);

}  // namespace ocltune
