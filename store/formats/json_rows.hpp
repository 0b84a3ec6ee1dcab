#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ocltune/store/formats/recording.hpp"
#include "ocltune/store/formats/results_json.hpp"

namespace ocltune {

/// Gathers a recording from objects that hold a value for each parameter.
class JsonRows {
 public:
  /// Throws Error for no names, too many or a repeated one.
  explicit JsonRows(std::vector<std::string> names);

  /// The parameters that `words` names hold words, even if they read as numbers.
  /// Throws Error if `config` lacks a parameter.
  void add(const JsonNode& config, Observation outcome, std::span<const JsonNode> words = {});
  /// For the row that was added last. Does nothing unless that row is `ok`, the value is a number
  /// and the name is no parameter's.
  void add_metric(std::string_view name, std::optional<double> value);
  /// Gives the last row its time beside its metrics, if it has any.
  void add_time(std::optional<double> time_ms);
  /// Throws Error if there is no row.
  Recording finish();

 private:
  Level level_of(std::size_t parameter, const JsonNode& value, bool is_word);

  /// With their values as they were met.
  std::vector<Parameter> parameters_;
  std::vector<std::unordered_map<std::string, Level>> levels_;
  std::vector<Observation> rows_;
  /// Up to the last row that has any.
  std::vector<Scope> metrics_;
};

/// These throw Error, naming the entry.
Recording read_kernel_tuner_cache(const ResultsJson& json);
Recording read_t4_results(const ResultsJson& json);

/// What the name of one of Kernel Tuner's errors says, as T4 would: "compile", "runtime" or
/// "constraints". Empty for any other text.
std::string_view kernel_tuner_invalidity(std::string_view text);

/// Sets the time of an `ok` row; one that is not above zero makes it a `launch_error`.
void set_time(Observation& row, std::optional<double> time_ms);

}  // namespace ocltune
