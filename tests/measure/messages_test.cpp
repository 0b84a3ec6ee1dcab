#include "ocltune/measure/worker/messages.hpp"

#include <doctest/doctest.h>

namespace ocltune {
namespace {

TEST_CASE("messages survive chatter, arrival in pieces, and bytes that are no text") {
  Setup setup{.device = "gpu"};
  setup.problem.files["data"] = std::string("\0\xff\001ocltune\002", 11);
  const Reply reply{.trial = {.config = {{"TILE", 16}, {"KIND", "rows"}},
                              .status = Status::too_slow,
                              .bound_ms = 2.5}};
  std::string received;
  std::vector<Message> messages;
  for (const char byte : "Welcome!\n" + encode_message(setup) + "note\n" + encode_message(reply)) {
    received += byte;
    if (auto message = take_message(received)) messages.push_back(std::move(*message));
  }
  REQUIRE(messages.size() == 2);
  CHECK(std::get<Setup>(messages[0]).problem.files == setup.problem.files);
  const Trial& trial = std::get<Reply>(messages[1]).trial;
  CHECK(to_text(trial.config) == "KIND=rows TILE=16");
  CHECK(trial.bound_ms == 2.5);
  CHECK_FALSE(trial.time_ms.has_value());
  CHECK(received.empty());
}

}  // namespace
}  // namespace ocltune
