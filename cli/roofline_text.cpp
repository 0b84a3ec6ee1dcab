#include "ocltune/cli/roofline_text.hpp"

#include <fmt/format.h>

#include "ocltune/analysis/comparison/roofline_words.hpp"
#include "ocltune/cli/number_text.hpp"

namespace ocltune::cli {

void print_note(const std::string& note) { fmt::print(stderr, "ocltune: {}\n", note); }

void print_roofline(const WinnerRoofline& roofline) {
  const auto& [work, time_ms, ceilings, floor, explanation] = roofline;
  if (!work) return;
  fmt::print("Rate      {}\n", listed(rates_of(*work, time_ms), &Wording::rate_unit));
  if (!floor) return;
  const Wording& words = wording(floor->bound_by);
  fmt::print("Floor     {}, bound by {} at {} {}; the best ", time_text(floor->time_ms),
             words.ceiling, rounded_text(*ceilings[floor->bound_by]), words.rate_unit);
  if (explanation) {
    fmt::print("is faster than that:\n          {}\n", *explanation);
  } else {
    fmt::print("reaches {} % of that\n", rounded_text(100 * *share_of_ceiling(*floor, time_ms)));
  }
}

void print_floors(const VariantFloors& floors) {
  const auto& [device, variants, count, ceilings] = floors;
  if (count == 0) return;
  fmt::print("{}:\n", device ? "Floors on " + device->name : "Counts");
  for (const Variant& variant : variants.found) {
    const std::optional<Floor> floor = floor_of(variant.work, ceilings);
    fmt::print("  {}: {}{}\n",
               variant.config.empty() ? "every configuration" : to_text(variant.config),
               listed(variant.work, &Wording::count_unit, 1e-6),
               floor ? fmt::format("; floor {}, bound by {}", time_text(floor->time_ms),
                                   wording(floor->bound_by).ceiling)
                     : "");
  }
  if (count > variants.found.size() || !variants.complete) {
    fmt::print("  ({} of {}{} variants)\n", variants.found.size(),
               variants.complete ? "" : "at least ", count);
  }
}

}  // namespace ocltune::cli
