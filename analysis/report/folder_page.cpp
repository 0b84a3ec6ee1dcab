#include "ocltune/analysis/report/folder_page.hpp"

#include <algorithm>

#include "ocltune/analysis/report/plot.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"

namespace ocltune::report {
namespace {

std::string times(double ratio) { return rounded_text(ratio) + "×"; }

Html gain_section(const FolderReport& folder) {
  if (folder.device_ms <= 0) return {};
  const auto tuned =
      std::ranges::count_if(folder.parts, [](auto& part) { return part.speedup > 1; });
  Html tiles = tile("Speedup on the device", times(folder.device_ms / folder.tuned_ms()),
                    time_text(folder.device_ms) + " becomes " + time_text(folder.tuned_ms()),
                    tuned > 0 ? "lead" : "");
  tiles += tile("Whole program", "≈ " + times(folder.program_speedup()),
                "expected for a run of " + time_text(folder.elapsed_ms));
  tiles +=
      tile("Winners", count_text(tuned), "among " + count_text(folder.parts.size()) + " problems");
  return html(R"(<section class="card wide"><div class="tiles">{}</div></section>)", tiles);
}

Html time_section(const FolderReport& folder) {
  if (folder.device_ms <= 0) return {};
  double rest_ms = folder.device_ms;
  double longest_ms = 0;
  std::vector<Bar> bars;
  const auto add = [&](const std::string& name, double time_ms, double speedup) {
    bars.push_back({name, time_text(time_ms / speedup), time_ms / speedup, time_ms,
                    percent_text(time_ms / folder.device_ms) + " of the captured time" +
                        (speedup > 1 ? " · " + times(speedup) + " as fast" : "")});
    longest_ms = std::max(longest_ms, time_ms);
    rest_ms -= time_ms;
  };
  for (const FolderPart& part : folder.parts) {
    if (part.time_ms > 0) add(part.file, part.time_ms, part.speedup);
  }
  if (rest_ms > 1e-4 * folder.device_ms) add("Launches without a problem file", rest_ms, 1);
  for (Bar& bar : bars) {
    bar.length /= longest_ms;
    bar.outer_length /= longest_ms;
  }
  Html legend = legend_key("box", "main", "tuned");
  legend += legend_key("box", "pale", "as captured");
  return html(R"(<section class="card wide"><h2>Where the device's time goes</h2>{}</section>)",
              bar_chart(bars, legend));
}

Html part_section(const FolderPart& part) {
  Html body;
  if (part.report) {
    body =
        html(R"(<p class="caption">{}</p>{})", part.report->device->name, summary_of(*part.report));
  }
  if (!part.note.empty()) body += html(R"(<p class="caution">{}</p>)", part.note);
  return html(R"(<section class="card wide"><h2>{}</h2>{}</section>)", part.file, body);
}

}  // namespace

double FolderReport::tuned_ms() const {
  double time_ms = device_ms;
  for (const FolderPart& part : parts) time_ms -= part.time_ms * (1 - 1 / part.speedup);
  return time_ms;
}

double FolderReport::program_speedup() const {
  // Queues that run side by side can add up to more than the run took.
  const double host_ms = std::max(0.0, elapsed_ms - device_ms);
  return (host_ms + device_ms) / (host_ms + tuned_ms());
}

std::string page_of(const FolderReport& folder) {
  Html sections = gain_section(folder);
  sections += time_section(folder);
  for (const FolderPart& part : folder.parts) sections += part_section(part);
  return whole_page(
      folder.name,
      html(R"(<header><p class="label">Tuning report</p><h1>{}</h1></header>)", folder.name),
      sections);
}

}  // namespace ocltune::report
