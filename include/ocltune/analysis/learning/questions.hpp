#pragma once

#include <optional>
#include <vector>

#include "ocltune/analysis/learning/model_file.hpp"
#include "ocltune/store/formats/csv_table.hpp"

namespace ocltune {

struct TableInputs {
  std::vector<Input> inputs;
  /// Each variable's column; unset for a size that the table leaves out.
  std::vector<std::optional<std::size_t>> columns;
};

/// A size may lack its column if `sizes` gives it, or if it never varied.
/// Throws Error for any other missing column, and for a value that a parameter does not have.
TableInputs read_inputs(const CsvTable& table, const std::vector<Variable>& variables,
                        const Scope& sizes);

/// Gives each parameter whose `when` is false its first value, as every trial had it.
void reset_inactive(const SavedModel& saved, std::vector<Input>& inputs);

/// Up to `count` configurations that have not been tried at these sizes, the most promising first.
/// They meet the problem's constraints; those that resemble failures come last.
std::vector<Input> best_untested(const SavedModel& saved, const Scope& sizes, std::size_t count,
                                 std::uint64_t seed);

}  // namespace ocltune
