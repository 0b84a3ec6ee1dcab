// Learns the preferences that ocltune ships with, and scores the search with each kernel left out.
//
//   preferences search/preferences.txt REPEATS RECORDING...
//
// A recording is named KERNEL-DEVICE. The devices `pocl` and `intel` are CPUs, and any other is a
// GPU. Columns named m, n and k are sizes: each such shape is scored alone, but teaches nothing.

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include <map>
#include <string>

#include "ocltune/search/preferences.hpp"
#include "ocltune/tuner/replay/recording_runner.hpp"
#include "ocltune/tuner/replay/replay.hpp"

using namespace ocltune;

namespace {

/// A smaller recording is only a sample of its space, so it teaches but is not scored.
constexpr std::size_t fewest_rows_to_score = 400;
const std::vector<std::size_t> milestones = {1, 10, 25, 50};

struct Source {
  std::string kernel;
  std::string device;
  Recording recording;
  /// Without weights where it does not teach.
  Preference preference;
};

std::vector<Recording> split_by_shape(const Recording& recording) {
  std::map<Scope, std::vector<Trial>> trials;
  for (std::size_t row = 0; row < recording.rows.size(); ++row) {
    Trial trial = to_trial(recording, row);
    Scope sizes;
    for (const char* name : {"m", "n", "k"}) {
      if (const auto found = trial.config.find(name); found != trial.config.end()) {
        sizes[name] = found->second;
        trial.config.erase(found);
      }
    }
    trials[sizes].push_back(std::move(trial));
  }
  std::vector<Recording> shapes;
  for (const auto& [sizes, own] : trials) shapes.push_back(to_recording(own));
  return shapes;
}

void add_sources(const std::filesystem::path& file, std::vector<Source>& sources) {
  const std::string name = file.stem().stem().string();
  const std::string device = name.substr(name.find('-') + 1);
  Preference kind{"gpu"};
  if (device == "pocl") kind = {"cpu", "Portable"};
  if (device == "intel") kind = {"cpu", "Intel"};
  const std::vector<Recording> shapes = split_by_shape(read_recording(file));
  for (const Recording& shape : shapes) {
    Source& source =
        sources.emplace_back(Source{name.substr(0, name.find('-')), device, shape, kind});
    if (shapes.size() > 1) continue;
    const SearchSettings blank{.preferences = std::vector<Preference>()};
    source.preference.weights = learn_preference(shape.space, blank, shape.rows);
  }
}

/// As in `replay`, the search is not told what the device is.
std::vector<double> scores(const Recording& recording, std::vector<Preference> preferences,
                           std::size_t repeats) {
  const RowIndex index = index_rows(recording);
  SearchSettings settings{.preferences = std::move(preferences)};
  std::vector<ReplayRun> runs;
  for (; settings.seed < repeats; ++settings.seed) {
    RecordingRunner runner(recording, index, 1);
    run_search(recording.space, *make_strategy("model", recording.space, settings), runner,
               {.budget = {milestones.back()}});
    runs.push_back({runner.submitted_rows()});
  }
  std::vector<double> result;
  for (const std::size_t trials : milestones) result.push_back(mean_score(recording, runs, trials));
  return result;
}

/// Two kernels count as one if their names share their first `letters`.
void print_scores(const char* title, const std::vector<Source>& sources, std::size_t letters,
                  std::size_t repeats) {
  std::map<std::string, std::vector<std::vector<double>>> by_kind;
  for (const Source& source : sources) {
    if (source.recording.rows.size() < fewest_rows_to_score) continue;
    std::vector<Preference> preferences;
    for (const Source& other : sources) {
      if (letters == 0 || other.kernel.substr(0, letters) != source.kernel.substr(0, letters)) {
        preferences.push_back(other.preference);
      }
    }
    const bool is_gpu = source.preference.device_type == "gpu";
    // A kernel's shapes stand in for repeats.
    by_kind[is_gpu ? "GPUs" : source.device].push_back(
        scores(source.recording, preferences, is_gpu ? repeats : (repeats + 9) / 10));
  }
  for (const auto& [kind, all] : by_kind) {
    std::vector<double> means(milestones.size());
    for (const std::vector<double>& own : all) {
      for (std::size_t at = 0; at < own.size(); ++at) {
        means[at] += own[at] / static_cast<double>(all.size());
      }
    }
    fmt::print("{:32}{:8}{:7.3f}\n", title, kind, fmt::join(means, ""));
  }
}

}  // namespace

int main(int count, char** words) {
  if (count < 4) {
    fmt::print(stderr, "usage: preferences OUTPUT REPEATS RECORDING...\n");
    return 2;
  }
  std::vector<Source> sources;
  for (int index = 3; index < count; ++index) add_sources(words[index], sources);
  auto output = fmt::output_file(words[1]);
  for (const auto& [kernel, device, recording, preference] : sources) {
    if (preference.weights.empty()) continue;
    output.print("{}-{} {} {} {:.2f}\n", kernel, device, preference.device_type,
                 preference.platform.empty() ? "any" : preference.platform,
                 fmt::join(preference.weights, " "));
  }
  output.close();
  const std::size_t repeats = std::stoul(words[2]);
  if (repeats == 0) return 0;
  fmt::print("{:40}{:7}\n", "Score after trials", fmt::join(milestones, ""));
  print_scores("As shipped", sources, 0, repeats);
  print_scores("The kernel left out", sources, std::string::npos, repeats);
  print_scores("Its namesakes left out too", sources, 4, repeats);
}
