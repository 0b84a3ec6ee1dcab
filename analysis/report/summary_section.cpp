#include <algorithm>

#include "ocltune/analysis/report/rows.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"
#include "ocltune/base/statistics.hpp"

namespace ocltune::report {
namespace {

Html speedup_tile(const Report& report) {
  const Landmark& winner = *report.winner;
  const char* label = report.objective ? "Gain" : "Speedup";
  const auto times = [](double ratio) { return rounded_text(ratio) + "×"; };
  if (!report.untuned) {
    return tile(label, times(lead(*winner.value, median(measured_values(report)))),
                "over the median", "lead");
  }
  if (winner.config == report.untuned->config) {
    return tile(label, "None", "the default is the best found");
  }
  if (const auto& speedup = report.speedup) {
    const std::string interval = fmt::format("{} to {} (95 % interval)", rounded_text(speedup->low),
                                             rounded_text(speedup->high));
    return speedup->is_tie()
               ? tile(label, "A tie", "with the default: " + interval)
               : tile(label, times(speedup->value), interval, speedup->value > 1 ? "lead" : "");
  }
  if (!winner.value || !report.untuned->value) return tile(label, "–", "the default has no time");
  if (!has_ratio(*winner.value, *report.untuned->value)) {
    return tile(label, "–", "the two scores have no ratio");
  }
  return tile(label, "≈ " + times(lead(*winner.value, *report.untuned->value)),
              "not confirmed by finals");
}

Html landmark_tile(const Report& report, std::string_view label, const Landmark& mark) {
  std::string note = mark.row ? "trial " + count_text(*mark.row + 1) : "the stored result";
  if (mark.value) {
    if (report.objective) {
      note = "objective of " + note;
    } else if (report.speedup && mark.row) {
      note += ", timed again in the finals";
    }
    return tile(label, value_text(report, *mark.value), note);
  }
  if (mark.time_ms) return tile(label, time_text(*mark.time_ms), "its objective is not stored");
  if (!mark.row) return tile(label, "–", "no time is stored");
  return tile(label, "–",
              fmt::format("{}: {}", note, status_name(report.data.rows[*mark.row].status)));
}

Html trials_tile(const Report& report) {
  const auto& rows = report.data.rows;
  if (rows.empty()) return tile("Trials", "0", "none is stored");
  const auto failed = std::ranges::count_if(rows, &Dataset::Row::has_failed);
  const auto slow = std::ranges::count(rows, Status::too_slow, &Dataset::Row::status);
  return tile("Trials", count_text(rows.size()),
              (failed > 0 ? count_text(failed) : "none") + " failed" +
                  (slow > 0 ? ", " + count_text(slow) + " cut short" : ""));
}

Html winner_values(const Report& report) {
  Html values;
  for (const Variable& variable : report.data.variables) {
    const Value& value = report.winner->config.at(variable.name);
    Html before;
    if (report.untuned) {
      const Config& untuned = report.untuned->config;
      const auto found = untuned.find(variable.name);
      if (found != untuned.end() && found->second != value) {
        before = html("<small>default {}</small>", found->second.text());
      }
    }
    values += html("<li><span>{}</span> <b>{}</b> {}</li>", variable.name, value.text(), before);
  }
  if (values.empty()) return {};
  return html(R"(<p class="label">Winning configuration</p><ul class="values">{}</ul>)", values);
}

}  // namespace

Html tile(std::string_view label, std::string_view figure, std::string_view note,
          std::string_view style) {
  return html(R"(<div class="tile {}"><p class="label">{}</p><p class="big">{}</p><p>{}</p></div>)",
              style, label, figure, note);
}

Html summary_of(const Report& report) {
  Html tiles;
  Html details;
  if (report.winner) {
    tiles += speedup_tile(report);
    tiles +=
        landmark_tile(report, report.front.members.empty() ? "Winner" : "Knee", *report.winner);
    details += winner_values(report);
  } else {
    tiles += tile("Winner", "None", "no configuration gave a valid result", "bad");
  }
  if (report.untuned) {
    tiles += landmark_tile(report, "Default", *report.untuned);
  } else if (report.winner) {
    tiles += tile("Median", value_text(report, median(measured_values(report))), "of all times");
  }
  tiles += trials_tile(report);
  for (const auto& [label, text] : report.paste_lines) {
    details += html(R"(<p class="label">{}</p>{})", label, copyable(text));
  }
  for (const std::string& caution : report.cautions) {
    details += html(R"(<p class="caution">{}</p>)", caution);
  }
  return html(R"(<div class="tiles">{}</div>{})", tiles, details);
}

Html summary_section(const Report& report) {
  return html(R"(<section class="card" id="summary">{}</section>)", summary_of(report));
}

}  // namespace ocltune::report
