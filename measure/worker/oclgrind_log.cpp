#include "ocltune/measure/worker/oclgrind_log.hpp"

#include <algorithm>
#include <cstdlib>
#include <regex>
#include <sstream>

#include "ocltune/base/text.hpp"

namespace ocltune {
namespace {

using Kind = Finding::Kind;

/// An instruction of LLVM's that a report names, and where it comes from.
struct Place {
  std::string instruction;
  int line = 0;
  std::string file;
};

/// A headline, with the indented lines that follow it.
struct Report {
  std::string headline;
  std::string kernel;
  bool in_first_work_item = false;
  std::vector<Place> places;
};

bool has(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::vector<Report> split_into_reports(const std::string& text) {
  std::vector<Report> reports;
  std::istringstream lines(text);
  std::string before;
  for (std::string line; std::getline(lines, line); before = trimmed(line)) {
    if (!line.empty() && line.front() != '\t') reports.push_back({line});
    if (reports.empty()) continue;
    Report& report = reports.back();
    const std::string content(trimmed(line));
    if (content.starts_with("Kernel: ")) {
      report.kernel = trimmed(content.substr(8));
    } else if (content.starts_with("Entity: Global(0,0,0)")) {
      report.in_first_work_item = true;
    } else if (content.starts_with("At line ")) {
      // "At line 4 (column 16) of k.cl:"
      const std::size_t file = content.find(" of ") + 4;
      report.places.push_back(
          {before, std::atoi(&content.at(7)), content.substr(file, content.size() - file - 1)});
    } else if (content.starts_with("Debugging information")) {
      report.places.push_back({before});
    }
  }
  return reports;
}

std::string pointer_of(const Place& place) {
  static const std::regex pointer(R"(addrspace\(\d\)\*? (?:noundef |nonnull )*([%@][\w.]+))");
  std::smatch match;
  return std::regex_search(place.instruction, match, pointer) ? match.str(1) : "";
}

/// Work-items may read a value before they try to exchange it atomically, and may test a flag or a
/// bound before they set it. A stale value only costs them a write.
bool is_harmless_race(const Place& load, const Place& write, bool is_optimised) {
  if (!has(load.instruction, "= load ")) return false;
  if (has(write.instruction, "atom") && has(write.instruction, "xchg")) return true;
  static const std::regex repeatable(
      R"(^store (volatile )?\w+ -?\d|@_Z\d+atom(ic)?_(fetch_)?(min|max|or|and))");
  // Unoptimised code computes each pointer anew, so nearness has to stand for the same pointer.
  const bool is_same_place =
      is_optimised ? pointer_of(load) == pointer_of(write) : write.line <= load.line + 1;
  return load.line <= write.line && is_same_place &&
         std::regex_search(write.instruction, repeatable);
}

/// Unused lanes of a vector and a struct's padding may be undefined. So may what the work-items
/// beyond a range's end compute and then discard; the first work-item is never one of them.
bool is_harmless_use(const Report& report) {
  const std::string& instruction = report.places.front().instruction;
  if (has(instruction, "llvm.memcpy")) return true;
  if (!report.headline.starts_with("Controlflow")) return false;
  return !report.in_first_work_item || has(instruction, " x ");
}

/// An index beyond an inner array is no fault by itself: rows are often walked as one. If it leaves
/// the whole array, an invalid access is reported too.
std::optional<Kind> kind_of(const Report& report, bool is_optimised) {
  const std::string& headline = report.headline;
  const std::vector<Place>& places = report.places;
  if (headline.starts_with("Invalid write") || headline.starts_with("Invalid memory store")) {
    return Kind::stray_write;
  }
  if (headline.starts_with("Invalid ")) return Kind::stray_read;
  if (headline.starts_with("Work-group divergence")) return Kind::divergent_barrier;
  if (has(headline, " data race ")) {
    const bool is_harmless =
        places.size() == 2 && (is_harmless_race(places[0], places[1], is_optimised) ||
                               is_harmless_race(places[1], places[0], is_optimised));
    if (!is_harmless) return Kind::race;
  } else if (has(headline, "ninitialized ") && (places.empty() || !is_harmless_use(report))) {
    return Kind::uninitialised;
  }
  return std::nullopt;
}

Finding finding_of(const Report& report, Kind kind) {
  const std::size_t address = report.headline.find(" address 0x");
  Finding finding{.kind = kind, .kernel = report.kernel};
  if (kind != Kind::uninitialised) {
    finding.in_local_memory = has(report.headline, " local memory");
    // An address holds the number of its buffer in the top 16 bits.
    if (has(report.headline, " global memory address 0x")) {
      finding.buffer = std::stoull(report.headline.substr(address + 9), nullptr, 16) >> 48;
    }
  }
  finding.text = report.headline.substr(0, address) + " in kernel '" + report.kernel + "'";
  for (const Place& place : report.places) {
    if (place.line == 0) continue;
    finding.text += &place == &report.places.front() ? ", at " : " and ";
    finding.text += place.file + ":" + std::to_string(place.line);
  }
  return finding;
}

}  // namespace

OclgrindLog read_oclgrind_log(const std::string& text, bool is_optimised) {
  OclgrindLog log;
  bool gave_up = false;
  for (const Report& report : split_into_reports(text)) {
    // The cause is on the next line. What follows it is the result of a run that was cut short.
    if (gave_up) return {log.findings, report.headline};
    gave_up = report.headline.starts_with("OCLGRIND FATAL ERROR");
    const std::optional<Kind> kind = kind_of(report, is_optimised);
    if (!kind) continue;
    Finding finding = finding_of(report, *kind);
    const auto is_known = [&](const Finding& known) {
      return known.is_like(finding) && known.kernel == finding.kernel;
    };
    if (std::ranges::none_of(log.findings, is_known)) log.findings.push_back(std::move(finding));
  }
  return log;
}

}  // namespace ocltune
