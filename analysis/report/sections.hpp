#pragma once

#include "ocltune/analysis/report/html.hpp"
#include "ocltune/analysis/report/report.hpp"
#include "ocltune/models/explanation.hpp"

// The parts of a page, from top to bottom. One that has nothing to show is empty.
namespace ocltune::report {

/// One HTML file that loads nothing.
std::string whole_page(std::string_view title, const Html& header, const Html& sections);

/// A large figure between two lines of text.
Html tile(std::string_view label, std::string_view figure, std::string_view note,
          std::string_view style = "");
/// What the summary section holds.
Html summary_of(const Report& report);
Html summary_section(const Report& report);
Html front_section(const Report& report);
/// The winner and its speedup against size, where several sizes are tuned.
Html sizes_section(const Report& report);
Html progress_section(const Report& report);
Html spread_section(const Report& report);
/// Fits a cost model, and shows its predictions, the importances and the heat map.
Html model_sections(const Report& report, std::uint64_t seed);
Html heat_map_section(const Report& report, const std::vector<Importance>& importances);
Html roofline_section(const Report& report);
Html devices_section(const Report& report);
Html failures_section(const Report& report);
Html trials_section(const Report& report);

}  // namespace ocltune::report
