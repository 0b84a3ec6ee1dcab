#include "ocltune/models/observation.hpp"

#include <algorithm>
#include <array>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::array<std::string_view, 8> status_names = {
    "ok",      "compile_error", "launch_error", "crash",
    "timeout", "too_slow",      "wrong_result", "bad_write"};

}  // namespace

std::string_view status_name(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

Status parse_status(std::string_view name) {
  const auto* found = std::ranges::find(status_names, name);
  if (found == status_names.end()) {
    throw unknown_name("status", name, {status_names.begin(), status_names.end()});
  }
  return static_cast<Status>(found - status_names.begin());
}

}  // namespace ocltune
