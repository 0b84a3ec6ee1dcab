#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/models/dataset.hpp"
#include "ocltune/models/roofline.hpp"
#include "ocltune/models/scores.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune::report {

/// A configuration that the page singles out.
struct Landmark {
  Config config;
  /// Its time in ms, or its objective. Unset where it failed or was never measured.
  std::optional<double> value;
  std::optional<double> time_ms;
  /// Its index among the trials.
  std::optional<std::size_t> row;
};

/// A line that puts the winner to use.
struct PasteLine {
  std::string label;
  std::string text;
};

/// Where `ocltune run` finds the problem again.
struct Origin {
  /// A path or a built-in name.
  std::string problem = "PROBLEM";
  std::optional<std::string> input;
  std::optional<std::string> device;
};

/// All that a page shows, but for what a model makes of it.
struct Report {
  std::string name;
  /// Unset for a recording.
  std::optional<DeviceInfo> device;
  Scope sizes;
  /// What the values are, where they are not times in ms.
  std::optional<std::string> objective;

  /// In the order of measuring. Each variable's values are sorted.
  Dataset data;
  /// One for each row of `data`; none for a recording, which holds nothing more.
  std::vector<Trial> trials;

  std::optional<Landmark> winner;
  std::optional<Landmark> untuned;
  /// From the finals.
  std::optional<Speedup> speedup;
  /// Under several objectives. The winner is then its knee.
  Front front;
  /// Each trial's value of each of the front's objectives. None for a trial that lacks one.
  std::vector<std::optional<Scores>> scores;
  std::vector<PasteLine> paste_lines;
  /// What a reader should know before trusting the winner.
  std::vector<std::string> cautions;

  /// The winner's, where the problem states its counts.
  std::optional<Work> work;
  /// The stored best of each device, at these sizes.
  std::vector<BestEntry> bests;
  /// The stored bests of this device and driver at all sizes, in rising order.
  std::vector<BestEntry> bests_by_size;

  /// These two are the caller's to fill in.
  Rates ceilings;
  Origin origin;
};

/// Those with trials or a best of the problem as it now is, at its sizes. They need not be on this
/// machine. Throws Error, saying what the store does hold, if there is none.
std::vector<DeviceInfo> devices_with_results(const Problem& asked, Store& store);

/// Here and above, where a sweep has left out the problem's sizes, its largest shape stands in.
Report report_of(const Problem& problem, const DeviceInfo& device, Store& store);
Report report_of(const std::string& name, Dataset recorded);

/// One HTML file that loads nothing. `seed` is the cost model's.
std::string page_of(const Report& report, std::uint64_t seed = 0);

}  // namespace ocltune::report
