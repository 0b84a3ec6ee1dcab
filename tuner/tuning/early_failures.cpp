#include "ocltune/tuner/tuning/early_failures.hpp"

#include <cctype>

namespace ocltune {
namespace {

constexpr int failures_to_stop = 14;
/// The constraints may keep a value from ever being tried.
constexpr int failures_to_stop_regardless = 100;
constexpr std::size_t short_list = 8;

std::string line_around(const std::string& text, std::size_t position) {
  const std::size_t begin = text.rfind('\n', position) + 1;
  return text.substr(begin, text.find('\n', position) - begin);
}

}  // namespace

std::string failure_cause(const Trial& trial) {
  const std::string& detail = trial.detail;
  const std::size_t error =
      trial.status == Status::compile_error ? detail.find("error") : std::string::npos;
  if (error != std::string::npos) return line_around(detail, error);
  // The colon announces further lines, which are left out.
  std::string line = detail.substr(0, detail.find('\n'));
  if (line.ends_with(':')) line.pop_back();
  return line;
}

EarlyFailures::EarlyFailures(const Space& space) {
  for (const auto& [name, values] : space.parameters()) {
    if (values.size() > short_list) continue;
    for (const Value& value : values) untried_.emplace(name, value);
  }
}

void EarlyFailures::add(const Trial& trial) {
  for (const auto& [name, value] : trial.config) untried_.erase({name, value});
  // Causes that differ only in their numbers are one cause.
  std::string cause = failure_cause(trial);
  std::erase_if(cause, [](unsigned char c) { return std::isdigit(c) != 0; });
  // A driver may name a new temporary file each time.
  if (trial.status == Status::compile_error) cause.erase(0, cause.find("::") + 1);
  const int count = ++counts_[std::string(status_name(trial.status)) + cause];
  if (count >= (untried_.empty() ? failures_to_stop : failures_to_stop_regardless)) {
    common_cause_ = std::string(status_name(trial.status)) + ": " + trial.detail;
  }
}

}  // namespace ocltune
