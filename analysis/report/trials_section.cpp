#include <algorithm>
#include <map>
#include <set>

#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/analysis/report/rows.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/tuner/tuning/early_failures.hpp"

// The trials travel as JSON columns, of which page.js shows a few rows at a time. A column has
// `values`, by which it sorts; where it also has `labels`, they are indices into those.
namespace ocltune::report {
namespace {

constexpr std::size_t most_detail_letters = 200;

template <typename Cell>
Json each_row(const Report& report, Cell cell) {
  Json values = Json::array();
  for (std::size_t row = 0; row < report.data.rows.size(); ++row) values.push_back(cell(row));
  return values;
}

template <typename Cell>
Json number_column(const Report& report, const std::string& name, Cell cell) {
  return {{"name", name}, {"values", each_row(report, [&](std::size_t row) -> Json {
                             const std::optional<double> number = cell(row);
                             if (!number) return nullptr;
                             return Value::from_text(fmt::format("{:.7g}", *number));
                           })}};
}

/// Each distinct text is written once.
template <typename Cell>
Json text_column(const Report& report, Cell cell) {
  std::map<std::string, std::size_t> indices;
  std::vector<std::string> labels;
  Json values = each_row(report, [&](std::size_t row) {
    const auto [entry, is_new] = indices.try_emplace(cell(row), labels.size());
    if (is_new) labels.push_back(entry->first);
    return entry->second;
  });
  return {{"labels", labels}, {"values", std::move(values)}};
}

Json status_column(const Report& report) {
  std::vector<std::string_view> labels;
  Json values = each_row(report, [&](std::size_t row) {
    const auto index = static_cast<std::size_t>(report.data.rows[row].status);
    while (labels.size() <= index) {
      labels.push_back(status_name(static_cast<Status>(labels.size())));
    }
    return index;
  });
  return {{"name", "status"}, {"labels", labels}, {"values", std::move(values)}};
}

Json parameter_columns(const Report& report) {
  Json columns = Json::array();
  for (std::size_t index = 0; index < report.data.variables.size(); ++index) {
    const Variable& variable = report.data.variables[index];
    std::vector<std::string> labels;
    std::vector<std::string> words;
    for (const Value& value : variable.values) {
      labels.push_back(value.text());
      words.push_back(assignment_word(variable.name, value));
    }
    Json& column =
        columns.emplace_back(Json{{"name", variable.name}, {"labels", labels}, {"words", words}});
    column["values"] =
        each_row(report, [&](std::size_t row) { return level_of(report.data.rows[row], index); });
  }
  return columns;
}

Json metric_columns(const Report& report) {
  const std::vector<Trial>& trials = report.trials;
  std::set<std::string> names;
  for (const Trial& trial : trials) {
    for (const auto& metric : trial.metrics) names.insert(metric.first);
  }
  names.erase("time_ms");
  Json columns = Json::array();
  if (report.objective && !trials.empty()) {
    columns.push_back(
        number_column(report, "time (ms)", [&](auto row) { return trials[row].time_ms; }));
  }
  for (const std::string& name : names) {
    columns.push_back(number_column(report, name, [&](std::size_t row) {
      const auto found = trials[row].metrics.find(name);
      return found == trials[row].metrics.end() ? std::nullopt
                                                : std::optional(found->second.number());
    }));
  }
  return columns;
}

/// With no "<", nothing in it can end the element that holds it.
Html script_data(const Json& json) {
  Html data;
  for (const char byte : json_text(json)) {
    if (byte == '<') {
      data.markup += "\\u003c";
    } else {
      data.markup += byte;
    }
  }
  return data;
}

}  // namespace

Html trials_section(const Report& report) {
  const auto& rows = report.data.rows;
  if (rows.empty()) return {};
  Json table;
  table["status"] = status_column(report);
  table["value"] = number_column(report, value_title(report), [&](std::size_t row) {
    return rows[row].has_cost() ? std::optional(rows[row].value) : std::nullopt;
  });
  table["metrics"] = metric_columns(report);
  table["parameters"] = parameter_columns(report);
  table["winner"] = report.winner ? report.winner->row : std::nullopt;
  table["default"] = report.untuned ? report.untuned->row : std::nullopt;
  table["command"] = rerun_start(report, std::nullopt);
  if (!report.trials.empty()) {
    table["causes"] = text_column(report, [&](std::size_t row) {
      return clipped(failure_cause(report.trials[row]), most_detail_letters);
    });
  }
  table["otherCommands"] = Json::object();
  for (std::size_t row = 0; row < report.trials.size(); ++row) {
    if (const auto& sizes = report.trials[row].failed_sizes) {
      table["otherCommands"][std::to_string(row)] = rerun_start(report, sizes);
    }
  }
  return card(
      "trials", "Trials", "Choose a heading to sort, or a trial for its command.",
      html(R"(<noscript>The table needs JavaScript.</noscript>)"
           R"(<div class="scrolls"><table><thead><tr></tr></thead><tbody></tbody></table></div>)"
           R"(<div id="chosen" aria-live="polite"></div>)"
           R"(<div class="controls"><select aria-label="Status"></select><output></output>)"
           R"(<button id="previous">Previous</button><button id="next">Next</button></div>)"
           R"(<script type="application/json" id="trial-data">{}</script>)",
           script_data(table)));
}

}  // namespace ocltune::report
