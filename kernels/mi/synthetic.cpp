#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "ocltune/kernels/mi/alignment.hpp"

namespace ocltune::mi {
namespace {

constexpr std::string_view amino_acids = "ACDEFGHIKLMNPQRSTVWY";
constexpr std::size_t subfamilies = 6;

/// The standard distributions differ between libraries, and the data must not.
class Dice {
 public:
  double uniform() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  std::size_t below(std::size_t end) { return engine_() % end; }

 private:
  std::mt19937_64 engine_;
};

struct ColumnModel {
  /// From the likeliest down.
  std::array<char, amino_acids.size()> preferred;
  double variability;
  /// Subfamilies share residues and gaps, which makes columns depend on each other.
  std::array<char, subfamilies> inherited;
  std::array<double, subfamilies> gap_chance;

  char substitute(Dice& dice) const {
    const double draw = dice.uniform();
    return preferred[static_cast<std::size_t>(draw * draw * (3 + 17 * variability))];
  }
};

ColumnModel draw_column(Dice& dice) {
  ColumnModel model{};
  for (std::size_t next = 0; next < amino_acids.size(); ++next) {
    model.preferred[next] = static_cast<char>(amino_acids[next] - 'A' + 1);
    std::swap(model.preferred[next], model.preferred[dice.below(next + 1)]);
  }
  model.variability = dice.uniform();
  const double gappiness = dice.uniform();
  for (std::size_t family = 0; family < subfamilies; ++family) {
    model.inherited[family] = model.substitute(dice);
    model.gap_chance[family] = gappiness * gappiness * (0.86 + 0.14 * dice.uniform());
  }
  return model;
}

}  // namespace

Alignment synthetic_alignment(std::size_t sequences, std::size_t columns) {
  check_shape(sequences, columns);
  Dice dice;
  std::vector<ColumnModel> models(columns);
  std::ranges::generate(models, [&] { return draw_column(dice); });
  Alignment alignment{sequences, columns};
  alignment.symbols.reserve(sequences * columns);
  for (std::size_t sequence = 0; sequence < sequences; ++sequence) {
    const std::size_t family = dice.below(subfamilies);
    for (const ColumnModel& model : models) {
      const bool gap = dice.uniform() < model.gap_chance[family];
      const bool mutated = dice.uniform() < 0.49 * model.variability;
      alignment.symbols += gap ? '\0' : mutated ? model.substitute(dice) : model.inherited[family];
    }
  }
  return alignment;
}

}  // namespace ocltune::mi
