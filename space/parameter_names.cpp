#include "ocltune/space/parameter_names.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace ocltune {
namespace {

std::string plain_name(std::string name) {
  std::erase(name, '_');
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

}  // namespace

bool names_work_group_side(const std::string& name) {
  constexpr std::string_view starts[] = {"blocksize", "blockdim",  "localsize",
                                         "workgroup", "groupsize", "threads",
                                         "wg",        "mdimc",     "ndimc"};
  const std::string plain = plain_name(name);
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return plain.starts_with(start); });
}

bool names_x_axis(const std::string& name) { return plain_name(name).ends_with('x'); }

}  // namespace ocltune
