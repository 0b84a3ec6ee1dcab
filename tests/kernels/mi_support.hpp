#pragma once

#include <optional>
#include <vector>

#include "ocltune/device/session.hpp"
#include "ocltune/kernels/mi/alignment.hpp"

namespace ocltune::testing {

/// On the first CPU device, shared so that each program is built once.
Session& test_session();

/// `changes`, with every other parameter at its first value on a GPU.
Config mi_config(const Config& changes);

/// The columns that break kernels: constant, all symbols evenly, one odd sequence, two equal
/// halves; then generated ones.
mi::Alignment awkward_alignment(std::size_t sequences, std::size_t columns);

/// The full matrix, from a run with poisoned output and checked guards.
std::vector<float> checked_matrix(Session& session, const mi::Alignment& alignment,
                                  const Config& config,
                                  std::optional<std::size_t> panel_columns = std::nullopt);

/// How many entries are negative, NaN, or more than 2e-6 from the reference.
std::size_t count_wrong(const mi::Alignment& alignment, const std::vector<float>& matrix);

}  // namespace ocltune::testing
