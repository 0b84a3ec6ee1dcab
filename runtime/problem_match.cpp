#include "ocltune/runtime/problem_match.hpp"

#include <algorithm>

#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t id_digits = 8;

bool ends_with_path(const std::string& path, std::string_view end) {
  return path == end || path.ends_with("/" + std::string(end));
}

/// A relative folder comes from a file of bests, and fits any copy of the project.
bool is_same_folder(const std::string& left, const std::string& right) {
  if (left.starts_with('/') == right.starts_with('/')) return left == right;
  const std::string& relative = left.starts_with('/') ? right : left;
  return relative == "." || ends_with_path(left.starts_with('/') ? left : right, relative);
}

/// `kept` says how many names remain of a path outside the folder.
std::string relative_path(const fs::path& path, const fs::path& folder, std::ptrdiff_t kept) {
  if (!path.is_absolute()) return path;
  const fs::path relative = path.lexically_relative(folder);
  if (*relative.begin() != "..") return relative;
  const std::ptrdiff_t names =
      std::ranges::count_if(relative, [](const fs::path& name) { return name != ".."; });
  fs::path end;
  for (auto name = std::prev(relative.end(), std::min(kept, names)); name != relative.end();
       ++name) {
    end /= *name;
  }
  return end.empty() ? "." : end;
}

}  // namespace

Scope with_sizes_of(const BestEntry& entry, const Scope& changes) {
  Scope sizes = entry.plan.sizes;
  for (auto& [name, size] : sizes) {
    if (const auto changed = changes.find(name); changed != changes.end()) size = changed->second;
  }
  return sizes;
}

std::string code_id(const BestEntry& entry) {
  return content_hash(entry.source_hash + launch_hash(entry.plan) + entry.plan.name);
}

std::string differing_part(const ProblemIdentity& left, const ProblemIdentity& right) {
  for (const auto& [one, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    for (const auto& [part, hash] : one->parts) {
      const auto found = other->parts.find(part);
      if (found == other->parts.end() ||
          !(part == folder_part ? is_same_folder(hash, found->second) : hash == found->second)) {
        return part;
      }
    }
  }
  return left.headers == right.headers ? "" : "headers";
}

bool may_be_same_problem(const BestEntry& left, const BestEntry& right) {
  return is_version_1(left) || is_version_1(right) ||
         differing_part(left.identity, right.identity).empty();
}

BestEntry with_relative_paths(BestEntry entry, const fs::path& folder) {
  std::set<std::string> files;
  for (const std::string& file : entry.problem_files) files.insert(relative_path(file, folder, 2));
  entry.problem_files = std::move(files);
  if (const auto part = entry.identity.parts.find(folder_part);
      part != entry.identity.parts.end()) {
    part->second = relative_path(part->second, folder, 1);
  }
  return entry;
}

bool answers_to(const BestEntry& entry, std::string_view name) {
  if (name == entry.plan.name) return true;
  if (!name.starts_with(entry.plan.name + "@")) return false;
  const std::string_view which = name.substr(entry.plan.name.size() + 1);
  return std::ranges::any_of(
             entry.problem_files,
             [&](const std::string& file) { return ends_with_path(file, which); }) ||
         (which.size() >= id_digits && problem_id(entry).starts_with(which));
}

std::string ambiguity_text(std::string_view name, const std::vector<const BestEntry*>& choices) {
  std::string text =
      in_quotes(name) +
      " stands for several problems; give each a 'name' of its own, or ask for one of";
  for (const BestEntry* choice : choices) {
    const std::string id = choice->plan.name + "@" + problem_id(*choice).substr(0, id_digits);
    std::string selector = choice->problem_files.empty()
                               ? id
                               : choice->plan.name + "@" + *choice->problem_files.begin();
    const auto answers = [&](const BestEntry* other) { return answers_to(*other, selector); };
    if (std::ranges::count_if(choices, answers) > 1) selector = id;
    text += (choice == choices.front() ? ": '" : ", '") + selector + "' (";
    if (!choice->plan.options.empty()) text += choice->plan.options + ", ";
    text += "tuned " + choice->measured_at.substr(0, 10) + ")";
  }
  return text;
}

}  // namespace ocltune
