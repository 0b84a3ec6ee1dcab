#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "ocltune/draft/kernel_facts.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/space/space_spec.hpp"

namespace ocltune {
namespace {

/// Whether each work-item runs a loop up to `size`, other than one in strides of the whole launch.
bool loops_over(const KernelBody& body, const std::string& size) {
  const Tokens& tokens = body.tokens();
  for (std::size_t at = 3; at + 1 < tokens.size(); ++at) {
    if (tokens[at] == size && tokens[at - 1] == "<" && tokens[at - 3] == ";" &&
        tokens[at + 1] == ";" &&
        std::ranges::count(body.global_ids(0), Tokens{tokens[at - 2]}) == 0) {
      return true;
    }
  }
  return false;
}

/// One value for every size, so that a wrong guess of which is which does no harm, and such that a
/// run takes milliseconds.
std::int64_t common_size(const KernelFacts& facts, const std::set<std::string>& spanned) {
  std::size_t factors = 0;
  for (const Extents::Product& axis : facts.axes) factors += axis.size();
  const auto adds_work = [&](const std::string& name) {
    return loops_over(facts.body, name) || !spanned.contains(name);
  };
  const bool has_more = std::ranges::any_of(facts.sizes, adds_work) ||
                        std::ranges::any_of(facts.size_macros, adds_work);
  const std::size_t rank = std::clamp<std::size_t>(factors + (has_more ? 1 : 0), 1, 4);
  std::int64_t size = std::array{1 << 22, 2048, factors == 3 ? 128 : 256, 64}[rank - 1];
  for (const DeclaredArgument& argument : facts.signature.arguments) {
    if (!facts.constants.contains(argument.name)) continue;
    const std::size_t bytes = resolved_type(facts, argument).value_or(ElementType{}).bytes();
    if (bytes < 4) size = std::min<std::int64_t>(size, 1 << (8 * bytes - 2));
  }
  return size;
}

}  // namespace

void find_size_arguments(KernelFacts& facts) {
  for (const DeclaredArgument& argument : facts.signature.arguments) {
    const std::string& name = argument.name;
    if (argument.kind != DeclaredArgument::Kind::value) continue;
    const std::optional<ElementType> type = resolved_type(facts, argument);
    if (!type || is_real(type->scalar) || type->lanes > 1) continue;
    if (!is_size_name(name) && !facts.body.is_limit(name) && !name_holds(name, {"stride"})) {
      continue;
    }
    facts.sizes.push_back(name + (is_identifier(name) ? "" : "_"));
    facts.constants[name] = facts.sizes.back();
  }
}

void draft_sizes(const KernelFacts& facts, Draft& draft) {
  std::set<std::string> spanned;
  for (const Extents::Product& axis : facts.axes) {
    for (const std::string& name : identifiers(product_text(axis))) spanned.insert(name);
  }
  const std::int64_t size = common_size(facts, spanned);
  std::vector<std::string> odd;
  for (const std::string& name : facts.sizes) {
    const bool is_sure = spanned.contains(name) || is_size_name(name);
    draft.sizes.push_back(
        {name, std::to_string(size), is_sure ? "" : guess_mark + name + " is a size."});
    odd.push_back(fmt::format("{}: {}", json_string(name), size > 20'000 ? 10007 : 61));
  }
  for (const std::string& name : facts.size_macros) {
    draft.defines.push_back({name, std::to_string(size), undefined_macro_comment(name)});
  }
  if (std::ranges::count(facts.is_checked, false) == 0 && !odd.empty()) {
    draft.check_sizes.push_back({"", fmt::format("{{ {} }}", fmt::join(odd, ", "))});
  }
}

}  // namespace ocltune
