#include "ocltune/analysis/report/html.hpp"

#include <algorithm>

#include "ocltune/runtime/json.hpp"

namespace ocltune::report {
namespace {

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

std::string readable(std::string_view text) {
  std::string kept;
  for (const char byte : Json::parse(json_text(text)).get<std::string>()) {
    if (static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t') {
      kept += "\uFFFD";
    } else {
      kept += byte;
    }
  }
  return kept;
}

std::string clipped(std::string_view text, std::size_t most_letters) {
  std::string whole = readable(text);
  if (letter_count(whole) <= most_letters) return whole;
  std::size_t letters = 0;
  const auto end = std::ranges::find_if(
      whole, [&](char byte) { return starts_letter(byte) && ++letters == most_letters; });
  return std::string(whole.begin(), end) + "…";
}

std::size_t letter_count(std::string_view text) {
  return std::ranges::count_if(text, starts_letter);
}

std::string count_text(std::size_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", count_text(count / 1000), count % 1000);
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : readable(text)) {
    switch (byte) {
      case '&':
        safe += "&amp;";
        break;
      case '<':
        safe += "&lt;";
        break;
      case '>':
        safe += "&gt;";
        break;
      case '"':
        safe += "&quot;";
        break;
      default:
        safe += byte;
    }
  }
  return safe;
}

Html card(std::string_view id, std::string_view title, std::string_view caption, const Html& body) {
  return html(R"(<section class="card" id="{}"><h2>{}</h2><p class="caption">{}</p>{}</section>{})",
              id, title, caption, body, "\n");
}

Html copyable(std::string_view line) {
  return html(R"(<div class="copyable"><code>{}</code></div>)", line);
}

}  // namespace ocltune::report
