#include "ocltune/space/parameter_names.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string_view>

namespace ocltune {
namespace {

using Words = std::initializer_list<std::string_view>;

std::string plain_name(std::string name) {
  std::erase(name, '_');
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

bool starts_with_any(const std::string& name, Words starts) {
  const std::string plain = plain_name(name);
  return std::ranges::any_of(starts,
                             [&](std::string_view start) { return plain.starts_with(start); });
}

/// One of the words, and then an axis or nothing.
bool is_along_axis(const std::string& name, Words words) {
  const std::string plain = plain_name(name);
  return std::ranges::any_of(words, [&](std::string_view word) {
    return plain == word || (plain.starts_with(word) && plain.size() == word.size() + 1 &&
                             std::string_view("xyz012").find(plain.back()) != std::string::npos);
  });
}

}  // namespace

bool names_work_group_side(const std::string& name) {
  return starts_with_any(name, {"blocksize", "blockdim", "localsize", "workgroup", "groupsize",
                                "threads", "wg", "mdimc", "ndimc"}) ||
         is_along_axis(name, {"group", "lws"});
}

bool names_work_per_item(const std::string& name) {
  return is_along_axis(name, {"tile", "tilesize", "merge", "wpt", "coarsen", "coarsening"}) ||
         plain_name(name).find("perthread") != std::string::npos ||
         plain_name(name).find("peritem") != std::string::npos;
}

bool names_x_axis(const std::string& name) { return plain_name(name).ends_with('x'); }

bool names_y_axis(const std::string& name) { return plain_name(name).ends_with('y'); }

}  // namespace ocltune
