#include "ocltune/measure/worker/shared_references.hpp"

#include <algorithm>
#include <utility>

#include "ocltune/base/files.hpp"
#include "ocltune/measure/worker/coordinator_link.hpp"

namespace ocltune {
namespace {

/// They stay in memory until the tuning ends.
constexpr std::size_t most_shared_bytes = 1024 * mebibyte;
/// A reference that is quicker than passing its outputs on is left to each worker.
constexpr double shared_bytes_per_ms = 1e6;

std::size_t bytes_of(const ReferenceResults& results) {
  std::size_t total = 0;
  for (const auto& [name, bytes] : results.outputs) total += bytes.size();
  return total;
}

}  // namespace

ReferenceResults SharedReferences::get(const std::string& key,
                                       const std::function<ReferenceResults()>& compute) {
  if (auto known = find(key)) return std::move(*known);
  link_.set_reference_key(key);
  // A worker that waits in this stage leaves the device to the one that it waits for.
  link_.enter(Stage::build);
  link_.enter(Stage::prepare);
  const Stopwatch stopwatch;
  std::optional<ReferenceResults> known = find(key);
  ReferenceResults results = known ? std::move(*known) : compute();
  link_.set_reference_key("");
  const std::size_t bytes = bytes_of(results);
  if (known || bytes_ + bytes > most_shared_bytes ||
      static_cast<double>(bytes) > shared_bytes_per_ms * stopwatch.elapsed_ms()) {
    return results;
  }
  results.key = key;
  for (auto& [name, output] : results.outputs) output = output.shared();
  link_.send(results);
  receive(results);
  return results;
}

void SharedReferences::receive(ReferenceResults results) {
  if (find(results.key)) return;
  bytes_ += bytes_of(results);
  known_.push_back(std::move(results));
}

std::optional<ReferenceResults> SharedReferences::find(const std::string& key) const {
  const auto found = std::ranges::find(known_, key, &ReferenceResults::key);
  return found == known_.end() ? std::nullopt : std::optional(*found);
}

}  // namespace ocltune
