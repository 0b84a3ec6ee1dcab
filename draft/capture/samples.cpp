#include "ocltune/draft/capture/samples.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "ocltune/draft/capture/launch_groups.hpp"

namespace ocltune::capture {
namespace {

/// Each worker holds the buffers of all samples at once.
std::size_t most_samples(const LaunchValues& launch) {
  const std::size_t bytes =
      std::accumulate(launch.memory_bytes.begin(), launch.memory_bytes.end(), std::size_t{1});
  return std::clamp<std::size_t>((std::size_t{1} << 30) / bytes, 3, 12);
}

/// Half of the samples' time lies in launches as long as this one, or longer.
RecordedSample typical_of(std::vector<RecordedSample> samples, bool has_many_ranges) {
  std::ranges::stable_sort(samples, {}, &RecordedSample::time_ms);
  if (!has_many_ranges) return samples[(samples.size() - 1) / 2];
  double rest_ms = 0;
  for (const RecordedSample& sample : samples) rest_ms += sample.time_ms / 2;
  for (const RecordedSample& sample : samples) {
    if ((rest_ms -= sample.time_ms) <= 0) return sample;
  }
  return samples.back();
}

std::vector<Number> numbers_of(const LaunchValues& launch, const KernelTraits& traits) {
  std::vector<Number> numbers;
  for (const Number::Part part : {Number::Part::global, Number::Part::offset}) {
    for (std::size_t axis = 0; axis < launch.global.size(); ++axis) numbers.push_back({part, axis});
  }
  for (std::size_t index = 0; index < launch.values.size(); ++index) {
    std::ranges::copy(lanes_of(index, traits, launch), std::back_inserter(numbers));
  }
  return numbers;
}

/// Whether sizes can tell the launch from the timed one.
bool can_be_stated(const LaunchValues& launch, const LaunchValues& timed,
                   const KernelTraits& traits) {
  for (std::size_t index = 0; index < launch.values.size(); ++index) {
    if (launch.values[index] == timed.values[index]) continue;
    if (lanes_of(index, traits, timed).empty() || lanes_of(index, traits, launch).empty()) {
      return false;
    }
  }
  return true;
}

/// For each number, the launches at which it is smallest and largest.
std::vector<LaunchValues> extremes_of(const std::vector<LaunchValues>& launches,
                                      const std::vector<Number>& numbers) {
  std::vector<LaunchValues> extremes;
  for (const Number& number : numbers) {
    const auto [low, high] = std::ranges::minmax_element(
        launches, std::less(),
        [&](const LaunchValues& launch) { return number.in(launch).value(); });
    extremes.insert(extremes.end(), {*low, *high});
  }
  return extremes;
}

}  // namespace

std::optional<Value> Number::in(const LaunchValues& launch) const {
  if (part != Part::argument) return (part == Part::global ? launch.global : launch.offset)[index];
  return decode(scalar,
                reinterpret_cast<const char*>(&launch.values[index][lane * size_of(scalar)]));
}

std::vector<Number> lanes_of(std::size_t argument, const KernelTraits& traits,
                             const LaunchValues& launch) {
  const auto& [name, type, is_pointer, is_read_only] = traits.parameters[argument];
  if (!type || is_pointer || type->bytes() != launch.values[argument].size()) return {};
  std::vector<Number> lanes;
  for (std::size_t lane = 0; lane < type->lanes; ++lane) {
    const Number number{Number::Part::argument, argument, lane, type->scalar};
    if (!number.in(launch)) return {};
    lanes.push_back(number);
  }
  return lanes;
}

bool changes_memory(const RecordedSample& sample) {
  return !sample.after.empty() && sample.before != sample.after;
}

Samples choose_samples(const LaunchRecord& record, const KernelTraits& traits) {
  std::vector<RecordedSample> recorded = record.samples;
  if (std::ranges::any_of(recorded, changes_memory)) {
    std::erase_if(recorded, [](const RecordedSample& sample) { return !changes_memory(sample); });
  }
  const RecordedSample timed = typical_of(recorded, record.has_many_ranges);
  const auto is_apart = [&](const LaunchValues& launch) {
    return !can_be_stated(launch, timed.launch, traits);
  };
  std::erase_if(recorded, [&](const RecordedSample& sample) { return is_apart(sample.launch); });
  std::vector<LaunchValues> launches = known_launches(record);
  std::erase_if(launches, is_apart);

  Samples samples{.chosen = {timed}};
  for (const Number& number : numbers_of(timed.launch, traits)) {
    const auto differs = [&](const LaunchValues& launch) {
      return number.in(launch) != number.in(timed.launch);
    };
    if (std::ranges::any_of(launches, differs)) samples.changing.push_back(number);
  }
  samples.between = record.has_unlisted && !samples.changing.empty();

  const auto add = [&](const RecordedSample& sample) {
    const auto repeats = [&](const RecordedSample& chosen) {
      return chosen.launch.has_numbers_of(sample.launch) &&
             (sample.after.empty() || chosen.before == sample.before);
    };
    if (samples.chosen.size() < most_samples(timed.launch) &&
        std::ranges::none_of(samples.chosen, repeats)) {
      samples.chosen.push_back(sample);
    }
  };
  for (const LaunchValues& launch :
       samples.between ? extremes_of(launches, samples.changing) : launches) {
    const auto own = std::ranges::find_if(recorded, [&](const RecordedSample& sample) {
      return sample.launch.has_numbers_of(launch);
    });
    const auto fits = [&](const RecordedSample& sample) {
      return sample.launch.memory_bytes == launch.memory_bytes;
    };
    const auto lender = std::ranges::find_if(recorded, fits);
    if (own != recorded.end()) {
      add(*own);
    } else if (lender != recorded.end()) {
      add({.launch = launch, .before = (fits(timed) ? timed : *lender).before});
    }
  }
  // The latest launch has the data that are least like the first.
  if (samples.chosen.size() < 4) add(recorded.back());
  return samples;
}

}  // namespace ocltune::capture
