#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ocltune {

/// A user's mistake. The message names the place, the cause and the mend.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Runs `action`, and puts "PLACE: " before the message of an Error that it throws.
template <typename Action>
decltype(auto) at_place(std::string_view place, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(std::string(place) + ": " + error.what());
  }
}

/// The text in single quotes, cut short if it would swamp a message.
std::string in_quotes(std::string_view text);

/// "unknown KIND 'NAME'; did you mean 'NEAREST'?", or the list of known names if none is near.
Error unknown_name(std::string_view kind, std::string_view name,
                   const std::vector<std::string>& known);

}  // namespace ocltune
