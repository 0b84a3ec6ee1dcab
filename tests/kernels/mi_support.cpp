#include "kernels/mi_support.hpp"

#include <cmath>

#include "ocltune/kernels/mi/launcher.hpp"
#include "ocltune/kernels/mi/plan.hpp"
#include "ocltune/kernels/mi/reference.hpp"

namespace ocltune::testing {

Session& test_session() {
  // Never destroyed: the driver may be gone by the time that statics are.
  static Session& session = *new Session(select_device(""));
  return session;
}

Config mi_config(const Config& changes) {
  Config config = changes;
  const Plan plan = mi::make_plan();
  for (const ParameterSpec& parameter : plan.space.parameters) {
    config.emplace(parameter.name, parameter.values.evaluate({{"device.type", "gpu"}}).list()[0]);
  }
  return config;
}

mi::Alignment awkward_alignment(std::size_t sequences, std::size_t columns) {
  mi::Alignment alignment = mi::synthetic_alignment(sequences, columns);
  for (std::size_t sequence = 0; sequence < sequences; ++sequence) {
    const std::vector<std::size_t> symbols{sequence % mi::symbol_count,
                                           3,
                                           0,
                                           sequence + 1 == sequences,
                                           sequence < sequences / 2,
                                           sequence * mi::symbol_count / sequences,
                                           sequence % 2};
    for (std::size_t column = 0; column < std::min(columns, symbols.size()); ++column) {
      alignment.symbols[sequence * columns + column] = static_cast<char>(symbols[column]);
    }
  }
  return alignment;
}

std::vector<float> checked_matrix(Session& session, const mi::Alignment& alignment,
                                  const Config& config, std::optional<std::size_t> panel_columns) {
  const mi::RankedAlignment ranked = mi::rank_columns(alignment);
  mi::Launcher launcher(session, ranked, config, mi::Guards::on, panel_columns);
  mi::Floats matrix(alignment.columns * alignment.columns, NAN);
  for (std::size_t block = 0; block < launcher.blocks(); ++block) {
    launcher.load(block);
    launcher.poison();
    launcher.launch();
    launcher.check_memory();
    launcher.collect(matrix);
  }
  return {matrix.begin(), matrix.end()};
}

std::size_t count_wrong(const mi::Alignment& alignment, const std::vector<float>& matrix) {
  const mi::PlainLoop reference(alignment);
  std::size_t wrong = 0;
  for (std::size_t index = 0; index < matrix.size(); ++index) {
    const double expected = reference.entry(index / alignment.columns, index % alignment.columns);
    wrong += !(matrix[index] >= 0 && std::abs(matrix[index] - expected) <= 2e-6);
  }
  return wrong;
}

}  // namespace ocltune::testing
