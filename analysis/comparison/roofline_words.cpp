#include "ocltune/analysis/comparison/roofline_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ocltune/base/number_text.hpp"

namespace ocltune {

const Wording& wording(Resource resource) {
  static constexpr std::array<Wording, resources.size()> all = {
      {{"flops", "gflops", "MFLOP", "GFLOP/s", "compute"},
       {"bytes", "gbs", "MB", "GB/s", "memory"},
       {"local_bytes", "local_gbs", "MB local", "GB/s local", "local memory"}}};
  return all.at(static_cast<std::size_t>(resource));
}

std::string listed(const PerResource& numbers, WordingPart unit, double scale) {
  std::vector<std::string> parts;
  for (const Resource resource : resources) {
    if (numbers[resource] > 0.0) {
      parts.push_back(rounded_text(*numbers[resource] * scale) + " " + wording(resource).*unit);
    }
  }
  return parts.empty() ? "no work" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string why_below(const Floor& floor, const Work& work, const DeviceInfo& device) {
  const double bytes = work[Resource::memory].value_or(0);
  const auto cache_bytes = static_cast<double>(device.limit("global_mem_cache_size"));
  const std::string otherwise =
      fmt::format("`{}` counts too much, or the device was busy when probed (run `ocltune probe`)",
                  wording(floor.bound_by).count_key);
  if (floor.bound_by != Resource::memory) return otherwise;
  if (bytes > cache_bytes) return "a cache serves part of its data, or " + otherwise;
  return fmt::format("its {} MB fit in the device's {} MB cache, and stay there between runs",
                     rounded_text(bytes / 1e6), rounded_text(cache_bytes / 1e6));
}

}  // namespace ocltune
