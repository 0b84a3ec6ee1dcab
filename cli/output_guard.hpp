#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ocltune::cli {

/// Throws Error if writing `output` would replace one of the files that the command reads.
void refuse_to_replace(const std::optional<std::string>& output,
                       const std::vector<std::filesystem::path>& inputs);

struct OutputKind {
  std::string_view name;
  /// What every such file that ocltune writes has near its start.
  std::string_view mark;
};
constexpr OutputKind bests_output{"file of bests", "\"ocltune-bests\""};
constexpr OutputKind csv_output{"recording that ocltune wrote", "status,time_ms,cost_ms"};
constexpr OutputKind t4_output{"T4 file that ocltune wrote", "\"autotuner\":\"ocltune\""};
constexpr OutputKind model_output{"model", "\"ocltune-model\""};
constexpr OutputKind page_output{"HTML page", "<!DOCTYPE"};

/// Throws Error if `output` holds something else, as a kernel or a problem file does that stands
/// after -o by a slip.
void refuse_to_replace_other_kinds(const std::optional<std::string>& output, OutputKind kind);

}  // namespace ocltune::cli
