#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "ocltune/base/files.hpp"
#include "support/run_ocltune.hpp"

namespace ocltune::testing {

/// What `ocltune report` wrote to page.html.
struct ReportPage {
  ReportPage(const Workspace& folder, std::vector<std::string> arguments,
             const std::vector<std::string>& environment = {}) {
    arguments.insert(arguments.begin(), {"report", "-o", "page.html"});
    summary = folder.result(arguments, environment);
    text = read_bytes(folder.path("page.html"), 16 * mebibyte);
    for (const char* slip : {"nan%", "inf%", ">nan", ">-nan", ">inf", "nan "}) {
      CHECK_MESSAGE(text.find(slip) == std::string::npos, slip);
    }
  }

  /// Empty where there is none.
  std::string section(const std::string& id) const {
    const std::size_t start = text.find("id=\"" + id + "\"");
    if (start == std::string::npos) return "";
    return text.substr(start, text.find("</section>", start) - start);
  }

  void check_shows(const std::string& id, const std::vector<std::string>& phrases) const {
    const std::string part = section(id);
    INFO(id, ": ", part.substr(0, 3000));
    for (const std::string& phrase : phrases) {
      CHECK_MESSAGE(part.find(phrase) != std::string::npos, phrase);
    }
  }

  /// The lines that a section offers to copy, as a reader sees them.
  std::vector<std::string> lines(const std::string& id) const {
    const std::string part = section(id);
    const std::string opening = "\"copyable\"><code>";
    std::vector<std::string> found;
    for (std::size_t at = 0; (at = part.find(opening, at)) != std::string::npos;) {
      at += opening.size();
      std::string& line = found.emplace_back(part, at, part.find("</code>", at) - at);
      for (const auto& [entity, letter] :
           {std::pair("&lt;", "<"), {"&gt;", ">"}, {"&quot;", "\""}, {"&amp;", "&"}}) {
        for (std::size_t i = 0; (i = line.find(entity, i)) != std::string::npos; ++i) {
          line.replace(i, std::string_view(entity).size(), letter);
        }
      }
    }
    return found;
  }

  nlohmann::json summary;
  std::string text;
};

/// A name that would run a script if it were taken for markup. It has no comma and no space.
inline const std::string markup_name = "</script><img/src='x'/onerror='document.title=1'>&amp;";

/// 10,000 rows. TILE matters most, then the parameter named `markup_name`; TILE=7 with DEPTH=0
/// fails.
inline std::string large_recording() {
  std::string csv = "TILE," + markup_name + ",DEPTH,NOISE,status,time_ms\n";
  for (int row = 0; row < 10000; ++row) {
    const int tile = row % 20;
    const int way = row / 20 % 2;
    const int depth = row / 40 % 10;
    const double time_ms = (2 + std::abs(tile - 12)) * (1 + way) * (1 + (9 - depth) / 100.0);
    csv += std::to_string(tile) + (way == 0 ? ",<!--<script>," : ",caf\xE9,") +
           std::to_string(depth) + "," + std::to_string(row / 400) +
           (tile == 7 && depth == 0 ? ",crash," : ",ok," + std::to_string(time_ms)) + "\n";
  }
  return csv;
}

}  // namespace ocltune::testing
