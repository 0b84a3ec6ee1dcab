#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/version.hpp"

namespace ocltune::report {
namespace {

const char* const page_style =
#include "analysis/report/page.css.inc"
    ;
const char* const chart_style =
#include "analysis/report/charts.css.inc"
    ;
const char* const script =
#include "analysis/report/page.js.inc"
    ;

Html heading(const Report& report) {
  Html facts;
  if (report.device) {
    facts += html("<span>{}</span>", report.device->name);
    if (!report.device->driver.empty()) {
      facts += html("<span>driver {}</span>", report.device->driver);
    }
  } else {
    facts += html("<span>A recording, which names no device and no default</span>");
  }
  if (!report.sizes.empty()) facts += html("<span>{}</span>", to_text(report.sizes));
  if (report.objective) facts += html("<span>objective: <code>{}</code></span>", *report.objective);
  return html(
      R"(<header><p class="label">Tuning report</p><h1>{}</h1><p class="facts">{}</p></header>)",
      report.name, facts);
}

}  // namespace

std::string whole_page(std::string_view title, const Html& header, const Html& sections) {
  // Without an icon of its own, a browser asks the server for one.
  return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{} · ocltune</title>
<style>{}{}</style>
</head>
<body>
{}
<main>{}</main>
<footer>Written by ocltune {}</footer>
<script>{}</script>
</body>
</html>
)",
              title, Html{page_style}, Html{chart_style}, header, sections, version(), Html{script})
      .markup;
}

std::string page_of(const Report& report, std::uint64_t seed) {
  Html sections;
  for (const Html& section :
       {summary_section(report), front_section(report), sizes_section(report),
        progress_section(report), spread_section(report), model_sections(report, seed),
        roofline_section(report), devices_section(report), failures_section(report),
        trials_section(report)}) {
    sections += section;
  }
  return whole_page(report.name, heading(report), sections);
}

}  // namespace ocltune::report
