#include <doctest/doctest.h>

#include "ocltune/analysis/report/axis.hpp"
#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/base/child.hpp"

using namespace ocltune;
using namespace ocltune::report;

namespace {

std::string tick_texts(const Axis& axis) {
  std::string texts;
  for (const double tick : axis.ticks()) texts += (texts.empty() ? "" : " ") + tick_text(tick);
  return texts;
}

}  // namespace

TEST_CASE("an axis has round ticks") {
  CHECK(tick_texts(Axis::around("", 0.11, 0.52)) == "0.1 0.2 0.3 0.4 0.5");
  CHECK(tick_texts(Axis::around("", 0.554, 31)) == "0.5 1 2 5 10 20");
  CHECK(tick_texts(Axis::around("", -250, 130)) == "-200 -100 0 100");
  CHECK(tick_texts(Axis::logarithmic("", 1, 60000)) == "1 10 100 1k 10k");
  CHECK(tick_texts(Axis::counting("", 2)) == "0 1 2");
}

TEST_CASE("an axis holds any values, with a few different ticks") {
  for (const double least : {-1e12, -3.0, 0.0, 1e-9, 0.3, 1000.0, 123456.0, 1e15}) {
    for (const double width : {0.0, 1e-7, 0.01, 1.0, 77.0, 1e6, 1e30}) {
      const Axis axis = Axis::around("", least, least + width);
      INFO(least, " + ", width, ": ", tick_texts(axis));
      CHECK(axis.place(least) > 0);
      CHECK(axis.place(least + width) < 100);
      REQUIRE(!axis.ticks().empty());
      CHECK(axis.ticks().size() <= 7);
      for (std::size_t i = 1; i < axis.ticks().size(); ++i) {
        CHECK(tick_text(axis.ticks()[i - 1]) != tick_text(axis.ticks()[i]));
      }
    }
  }
}

TEST_CASE("a shell reads a quoted word back unchanged") {
  for (const std::string word : {"", "plain", "two words", "it's", "\"$HOME\" `id` \\ * ~ ; #",
                                 "line\nbreak\n", "tab\tcr\r", "größe", "caf\xE9 'x'"}) {
    CHECK(run_program({"sh", "-c", "printf '[%s]' " + shell_word(word)}, "").output ==
          "[" + word + "]");
  }
  CHECK(shell_word("TILE=16") == "TILE=16");
}
