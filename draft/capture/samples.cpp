#include "ocltune/draft/capture/samples.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <numeric>

namespace ocltune::capture {
namespace {

/// Each worker holds the buffers of all samples at once.
constexpr std::size_t most_sample_bytes = std::size_t{1} << 30;
/// Of a kernel with many ranges, a magnitude with less of its time counts towards the nearest.
constexpr double least_timed_share = 0.05;

std::size_t bytes_of(const LaunchValues& launch) {
  return std::accumulate(launch.memory_bytes.begin(), launch.memory_bytes.end(), std::size_t{1});
}

/// A kernel that did nothing would pass at a launch that changed no memory.
bool changes_memory(const RecordedSample& sample) {
  return !sample.after.empty() && sample.before != sample.after;
}

/// For each magnitude that matters, its sample of middle duration. The weightiest comes first.
std::vector<ChosenSample> timed_of(const LaunchGroup& group, std::vector<RecordedSample> samples) {
  std::ranges::stable_sort(samples, {}, &RecordedSample::time_ms);
  std::map<std::size_t, std::vector<RecordedSample>> sampled;
  for (const RecordedSample& sample : samples) sampled[sample.launch.magnitude()].push_back(sample);
  std::vector<ChosenSample> timed;
  timed.reserve(sampled.size());
  for (const auto& [magnitude, own] : sampled) {
    timed.push_back({own[(own.size() - 1) / 2], &group, group.magnitude_ms.at(magnitude)});
  }
  std::ranges::stable_sort(timed, std::greater(), &ChosenSample::weight_ms);
  while (timed.size() > 1 && timed.back().weight_ms < least_timed_share * group.time_ms) {
    timed.pop_back();
  }
  // A driver may give a launch no time at all.
  for (ChosenSample& sample : timed) sample.weight_ms = 1e-9;
  for (const auto& part : group.magnitude_ms) {
    std::ranges::min_element(timed, {}, [&](const ChosenSample& sample) {
      const auto [low, high] = std::minmax({sample.launch.magnitude(), part.first});
      return high - low;
    })->weight_ms += part.second;
  }
  std::ranges::stable_sort(timed, std::greater(), &ChosenSample::weight_ms);
  return timed;
}

/// The launch with its own data, or else with those of one whose memory is of the same size.
std::optional<RecordedSample> sample_for(const LaunchValues& launch,
                                         const std::vector<RecordedSample>& recorded) {
  const auto own = std::ranges::find_if(
      recorded, [&](const RecordedSample& sample) { return sample.launch.has_numbers_of(launch); });
  if (own != recorded.end()) return *own;
  const auto lender = std::ranges::find_if(recorded, [&](const RecordedSample& sample) {
    return sample.launch.memory_bytes == launch.memory_bytes;
  });
  if (lender == recorded.end()) return std::nullopt;
  return RecordedSample{.launch = launch, .before = lender->before};
}

Samples samples_of(const LaunchGroup& group, const KernelTraits& traits, bool is_alone) {
  std::vector<RecordedSample> recorded = group.samples;
  if (std::ranges::any_of(recorded, changes_memory))
    std::erase_if(recorded, std::not_fn(changes_memory));
  Samples samples{.chosen = timed_of(group, recorded)};
  const RecordedSample first = samples.chosen.front();
  const auto is_apart = [&](const LaunchValues& launch) {
    return !can_be_stated(launch, first.launch, traits);
  };
  const auto has_launch_apart = [&](const RecordedSample& one) { return is_apart(one.launch); };
  std::erase_if(recorded, has_launch_apart);
  std::erase_if(samples.chosen, has_launch_apart);
  std::vector<LaunchValues> launches = known_launches(group);
  std::erase_if(launches, is_apart);
  samples.changing = changing_numbers(launches, first.launch, traits);
  samples.between = group.has_unlisted && !samples.changing.empty();

  const std::size_t timed = samples.chosen.size();
  const std::size_t most =
      timed + std::clamp<std::size_t>(most_sample_bytes / bytes_of(first.launch), 3, 12) - 1;
  const auto add = [&](const RecordedSample& sample) {
    const auto repeats = [&](const ChosenSample& chosen) {
      // A timed sample is no check for the winners of the others.
      return (timed == 1 || chosen.weight_ms == 0) && chosen.launch.has_numbers_of(sample.launch) &&
             (sample.after.empty() || chosen.before == sample.before);
    };
    if (samples.chosen.size() < most && std::ranges::none_of(samples.chosen, repeats)) {
      samples.chosen.push_back({sample, &group});
    }
  };
  const RecordedSample latest = recorded.back();
  recorded.insert(recorded.begin(), first);
  for (const LaunchValues& launch :
       samples.between ? extremes_of(launches, samples.changing) : launches) {
    if (const std::optional<RecordedSample> sample = sample_for(launch, recorded)) add(*sample);
  }
  // The latest launch has the data that are least like the first.
  if (is_alone && samples.chosen.size() < 4) add(latest);
  return samples;
}

std::size_t bytes_of(const Samples& samples) {
  std::size_t bytes = 0;
  for (const ChosenSample& sample : samples.chosen) bytes += bytes_of(sample.launch);
  return bytes;
}

bool can_join(const Samples& whole, const Samples& part, const KernelTraits& traits) {
  const ChosenSample& first = whole.chosen.front();
  return can_be_stated(part.chosen.front().launch, first.launch, traits) &&
         part.between == whole.between &&
         changes_memory(part.chosen.front()) == changes_memory(first) &&
         bytes_of(whole) + bytes_of(part) <= most_sample_bytes;
}

}  // namespace

Samples choose_samples(const std::vector<const LaunchGroup*>& groups, const KernelTraits& traits) {
  Samples whole = samples_of(*groups.front(), traits, groups.size() == 1);
  const auto is_new = [&](const Number& number) {
    return std::ranges::count(whole.changing, number) == 0;
  };
  std::vector<LaunchValues> timed;
  for (auto group = groups.begin() + 1; group != groups.end(); ++group) {
    const Samples part = samples_of(**group, traits, /*is_alone=*/false);
    if (!can_join(whole, part, traits)) continue;
    timed.push_back(part.chosen.front().launch);
    std::ranges::copy(part.chosen, std::back_inserter(whole.chosen));
    std::ranges::copy_if(part.changing, std::back_inserter(whole.changing), is_new);
  }
  std::ranges::copy_if(changing_numbers(timed, whole.chosen.front().launch, traits),
                       std::back_inserter(whole.exact), is_new);
  std::ranges::copy(whole.exact, std::back_inserter(whole.changing));
  return whole;
}

}  // namespace ocltune::capture
