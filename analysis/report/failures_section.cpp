#include <algorithm>
#include <map>
#include <set>

#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/analysis/report/rows.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/text.hpp"
#include "ocltune/tuner/tuning/early_failures.hpp"

namespace ocltune::report {
namespace {

constexpr std::size_t most_open = 2;
/// The table of trials has a command for each of the rest.
constexpr std::size_t most_listed = 25;
constexpr std::size_t most_cause_letters = 300;
constexpr std::size_t most_log_letters = 4000;

const char* meaning(Status status) {
  static const std::map<Status, const char*> meanings = {
      {Status::compile_error, "did not compile"},
      {Status::launch_error, "could not run"},
      {Status::crash, "killed the process"},
      {Status::timeout, "had to be stopped"},
      {Status::wrong_result, "gave a wrong result"},
      {Status::bad_write, "changed an input, or wrote outside a buffer"}};
  return meanings.at(status);
}

Html failure(const Report& report, std::size_t row) {
  Html about = html("<b>Trial {}</b>", count_text(row + 1));
  Html log;
  if (!report.trials.empty()) {
    const Trial& trial = report.trials[row];
    const std::string cause = failure_cause(trial);
    about += html(" <samp>{}</samp>", clipped(cause, most_cause_letters));
    if (trimmed(trial.detail).size() > std::min(cause.size(), most_cause_letters)) {
      std::string detail = trial.detail;
      std::erase(detail, '\r');
      log = html("<details><summary>Log</summary><pre>{}</pre></details>",
                 clipped(detail, most_log_letters));
    }
  }
  return html(R"(<div class="failure"><p>{}</p>{}{}</div>)", about,
              copyable(rerun_command(report, row)), log);
}

/// So that the few that are open differ.
void put_new_causes_first(const Report& report, std::vector<std::size_t>& rows) {
  if (report.trials.empty()) return;
  std::set<std::string> seen;
  std::vector<std::size_t> repeats;
  std::vector<std::size_t> firsts;
  for (const std::size_t row : rows) {
    (seen.insert(failure_cause(report.trials[row])).second ? firsts : repeats).push_back(row);
  }
  rows = std::move(firsts);
  rows.insert(rows.end(), repeats.begin(), repeats.end());
}

Html kind(const Report& report, Status status, std::vector<std::size_t> rows) {
  put_new_causes_first(report, rows);
  Html open;
  Html folded;
  for (std::size_t index = 0; index < std::min(rows.size(), most_listed); ++index) {
    (index < most_open ? open : folded) += failure(report, rows[index]);
  }
  if (rows.size() > most_listed) {
    folded += html(R"(<p><a href="#trials" data-status="{}">All {} are in the table</a>, )"
                   "each with its command.</p>",
                   status_name(status), count_text(rows.size()));
  }
  if (!folded.empty()) {
    open += html("<details><summary>{} more</summary>{}</details>",
                 count_text(rows.size() - most_open), folded);
  }
  return html(R"(<div class="kind"><h3><code>{}</code> {} {}</h3>{}</div>)", status_name(status),
              count_text(rows.size()), meaning(status), open);
}

Html patterns(const Dataset& data) {
  Html items;
  for (const auto& [condition, rows, failed, commonest] : explain_failures(data)) {
    if (condition.empty()) continue;
    items += html("<li>With <code>{}</code>, {} of {} fail, mostly as {}.</li>", condition,
                  count_text(failed), count_text(rows), status_name(commonest));
  }
  return items.empty() ? items : html(R"(<ul class="patterns">{}</ul>)", items);
}

}  // namespace

Html failures_section(const Report& report) {
  const auto& rows = report.data.rows;
  std::map<Status, std::vector<std::size_t>> by_kind;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].has_failed()) by_kind[rows[row].status].push_back(row);
  }
  if (by_kind.empty()) return {};
  Html body = patterns(report.data);
  for (const auto& [status, failed] : by_kind) body += kind(report, status, failed);
  return card(
      "failures", "Failures",
      fmt::format("{} of {} trials failed. Each command reruns one configuration{}.",
                  count_text(std::ranges::count_if(rows, &Dataset::Row::has_failed)),
                  count_text(rows.size()),
                  report.device ? "" : ", once you put its problem file in place of PROBLEM"),
      body);
}

}  // namespace ocltune::report
