#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ocltune/base/text.hpp"
#include "ocltune/draft/init/kernel_facts.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/expression.hpp"

namespace ocltune {
namespace {

constexpr std::int64_t largest_size = 1 << 22;
constexpr std::int64_t smallest_size = 16;
constexpr double max_buffer_bytes = 64 << 20;

/// With every size at one value.
double evaluate(const KernelFacts& facts, const Polynomial& polynomial, std::int64_t size) {
  const Expression expression(expression_text(facts, polynomial.text(), true));
  Scope scope;
  for (const std::string& name : expression.names()) scope[name] = size;
  try {
    return expression.evaluate(scope).number();
  } catch (const Error&) {
    return 1e18;
  }
}

/// One value for every size, so that a wrong guess of which is which does no harm.
std::int64_t common_size(const KernelFacts& facts, const KernelModel& model, double steps) {
  Polynomial items = 1;
  for (const Polynomial& extent : facts.elements) items = items * extent;
  const auto is_too_large = [&](std::int64_t size) {
    const auto takes_long = [&](const Polynomial& passes) {
      return evaluate(facts, items * passes, size) > steps;
    };
    const auto is_huge = [&](const std::optional<Polynomial>& end) {
      return end && evaluate(facts, *end, size) > max_buffer_bytes;
    };
    return takes_long(4) || std::ranges::any_of(model.passes(), takes_long) ||
           std::ranges::any_of(facts.accesses, [&](const auto& entry) {
             return std::ranges::any_of(entry.second.ends, is_huge);
           });
  };
  std::int64_t size = largest_size;
  for (const auto& [parameter, name] : facts.integers) {
    const std::size_t bytes = facts.program.variables[parameter].type.bytes;
    if (bytes < 4 && std::ranges::count(facts.sizes, name) > 0) {
      size = std::min<std::int64_t>(size, 1 << (8 * bytes - 2));
    }
  }
  // No size may be smaller than a work-group that must divide it.
  std::int64_t least = smallest_size;
  for (const Polynomial& group : facts.group) {
    least = std::max(least, static_cast<std::int64_t>(evaluate(facts, group, 1)));
  }
  while (size / 2 >= least && is_too_large(size)) size /= 2;
  for (const Polynomial& group : facts.group) {
    const auto step =
        std::max<std::int64_t>(1, static_cast<std::int64_t>(evaluate(facts, group, 1)));
    if (!facts.is_checked) size = (size + step - 1) / step * step;
  }
  return size;
}

}  // namespace

std::int64_t guessed_integer(const std::string& name) {
  return name_holds(name, {"offset", "start", "first"}) ? 0 : 1;
}

std::string expression_text(const KernelFacts& facts, const std::string& text,
                            bool fixes_tunables) {
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto end = std::max(at + 1, std::find_if_not(at, text.end(), is_name_character));
    std::string word(at, end);
    const auto is_it = [&](const auto& entry) { return entry.second == word; };
    if (fixes_tunables && facts.tunables.contains(word)) {
      word = std::to_string(facts.tunables.at(word).given);
    } else if (std::ranges::any_of(facts.integers, is_it) &&
               std::ranges::count(facts.sizes, word) == 0) {
      word = std::to_string(guessed_integer(word));
    }
    result += word;
    at = end;
  }
  return result;
}

void draft_sizes(const KernelFacts& facts, const KernelModel& model, double steps, Draft& draft) {
  const std::int64_t size = common_size(facts, model, steps);
  std::vector<std::string> odd;
  for (const std::string& name : facts.sizes) {
    const bool is_sure =
        is_size_name(name) || std::ranges::count(facts.elements, Polynomial::name(name)) > 0;
    draft.sizes.push_back(
        {name, std::to_string(size), is_sure ? "" : guess_mark + name + " is a size."});
    odd.push_back(
        fmt::format("{}: {}", json_string(name), size > 20'000 ? 10007 : (size > 61 ? 61 : 13)));
  }
  for (const std::string& name : facts.size_macros) {
    draft.defines.push_back({name, std::to_string(size), undefined_macro_comment(name)});
  }
  if (facts.is_checked && !odd.empty()) {
    draft.check_sizes.push_back({"", fmt::format("{{ {} }}", fmt::join(odd, ", "))});
  }
}

}  // namespace ocltune
