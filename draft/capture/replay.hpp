#pragma once

#include <filesystem>

#include "ocltune/draft/capture/capture_folder.hpp"
#include "ocltune/measure/pool/pool_settings.hpp"

namespace ocltune::capture {

/// Runs the program's own launch from the problem's text, at every sample, and settles what only
/// that can show: which buffers are outputs, how closely the kernel repeats itself, and which
/// samples are valid. The data files go from `recording` to `folder`. Throws Error, with the
/// reason, if the launch does not run outside the program.
void settle_by_replay(CapturedProblem& problem, CaptureFolder& folder,
                      const std::filesystem::path& recording, PoolSettings settings);

}  // namespace ocltune::capture
