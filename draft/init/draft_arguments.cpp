#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ocltune/draft/init/kernel_facts.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/expression.hpp"

namespace ocltune {
namespace {

using syntax::Type;
using syntax::Variable;

/// How a problem file holds what a pointer points to.
ElementType stored_type(const Type& pointer) {
  return pointer.has_element ? pointer.element : ElementType{Scalar::u8};
}

/// In units of `bytes`, rounded up.
Polynomial divided(const Polynomial& total, std::size_t bytes) {
  const auto divisor = static_cast<std::int64_t>(bytes);
  Polynomial result;
  for (const auto& [product, coefficient] : total.terms()) {
    if (coefficient % divisor != 0) {
      return Polynomial::name(fmt::format("ceil_div({}, {})", total.text(), bytes));
    }
    Polynomial term = coefficient / divisor;
    for (const std::string& name : product) term = term * Polynomial::name(name);
    result = result + term;
  }
  return result;
}

/// Whether `one` is at least `other`, once the sizes are large.
bool covers(const Polynomial& one, const Polynomial& other) {
  const Polynomial excess = one - other;
  if (const auto number = excess.number()) return *number >= 0;
  return std::ranges::all_of(
      excess.terms(), [](const auto& term) { return term.first.empty() || term.second > 0; });
}

class ArgumentDrafter {
 public:
  ArgumentDrafter(const KernelFacts& facts, Draft& draft) : facts_(facts), draft_(draft) {
    for (const int parameter : facts.kernel.parameters) {
      const Type& type = facts.program.variables[parameter].type;
      if (!is_memory(type) || type.space == syntax::AddressSpace::in_local) continue;
      const Access access = access_of(parameter);
      if (!type.is_const && (access.writes || access.escapes || type.kind == Type::Kind::image)) {
        outputs_.insert(parameter);
      }
      last_buffer_ = parameter;
    }
    if (last_buffer_ < 0) {
      throw Error("the kernel '" + facts.kernel.name +
                  "' takes no buffer, so there is no result to check; pick another with --kernel");
    }
    if (outputs_.empty()) outputs_.insert(last_buffer_);
  }

  void add(int parameter) {
    const Variable& argument = facts_.program.variables[parameter];
    const Type& type = argument.type;
    if (type.kind == Type::Kind::sampler) {
      return add_typed("sampler", R"({ "addressing": "clamp_to_edge", "filter": "nearest" })",
                       guess_mark + "how " + argument.name + " samples.");
    }
    if (!is_memory(type)) return add_value(parameter);
    if (type.space == syntax::AddressSpace::in_local) return add_local(argument);
    draft_.args.push_back({"", json_string(argument.name)});
    type.kind == Type::Kind::image ? add_image(parameter) : add_buffer(parameter);
  }

 private:
  static bool is_memory(const Type& type) {
    return type.kind == Type::Kind::pointer || type.kind == Type::Kind::image;
  }

  Access access_of(int parameter) const {
    return facts_.accesses.contains(parameter) ? facts_.accesses.at(parameter) : Access{};
  }

  std::string fixed_text(const Polynomial& size) const {
    const Expression expression(expression_text(facts_, size.text(), true));
    return expression.names().empty() ? expression.evaluate({}).text() : expression.text();
  }

  void add_typed(const std::string& key, const std::string& value, const std::string& comment) {
    draft_.args.push_back({"", fmt::format("{{ {}: {} }}", json_string(key), value), comment});
  }

  void add_value(int parameter) {
    const std::string& name = facts_.program.variables[parameter].name;
    const Type& type = facts_.program.variables[parameter].type;
    const auto integer = facts_.integers.find(parameter);
    if (type.kind != Type::Kind::number) {
      add_typed(
          "bytes", fmt::format("[{}]", fmt::join(std::vector<int>(type.bytes), ", ")),
          guess_mark + name + " is all zeros. Give its bytes, or the name of a file with them.");
    } else if (integer != facts_.integers.end() &&
               std::ranges::count(facts_.sizes, integer->second) > 0) {
      add_typed(type.element.name(), json_string(integer->second), "");
    } else {
      add_typed(type.element.name(),
                is_real(type.element.scalar) ? "0.75" : std::to_string(guessed_integer(name)),
                guess_mark + "the value of " + name + ".");
    }
  }

  void add_local(const Variable& argument) {
    Polynomial bytes = static_cast<std::int64_t>(std::max<std::size_t>(1, argument.type.bytes));
    for (const Polynomial& size : facts_.group) bytes = bytes * size;
    add_typed(
        "local", json_expression(bytes.text()),
        guess_mark + argument.name + " holds one element for each work-item. This is in bytes.");
  }

  void add_image(int parameter) {
    const Variable& argument = facts_.program.variables[parameter];
    const auto is_kind = [&](const char* part) {
      return argument.declarator.find(part) != std::string::npos;
    };
    std::vector<std::string> sides(is_kind("image1d") ? 1 : (is_kind("image3d") ? 3 : 2), "1");
    for (std::size_t axis = 0; axis < std::min(sides.size(), facts_.elements.size()); ++axis) {
      // Every device takes images of this size.
      const std::string side = fixed_text(facts_.elements[axis]);
      sides[axis] = json_expression(facts_.elements.size() == 1 ? "min(" + side + ", 8192)" : side);
    }
    const char* form = is_kind("_array") ? R"("layers": 1, )"
                                         : (is_kind("_buffer") ? R"("image_buffer": true, )" : "");
    draft_.buffers.push_back(
        {argument.name,
         fmt::format(R"({{ "type": "{}", "image": [{}], {}{} }})", access_of(parameter).pixel,
                     fmt::join(sides, ", "), form,
                     outputs_.contains(parameter) ? R"("output": true)" : R"("fill": "random")"),
         guess_mark +
             R"(its size and channels. For 8-bit colour, write "uchar4" and "normalized": true.)"});
  }

  std::string count_of(const Access& access, const Type& type,
                       std::vector<std::string>& guesses) const {
    std::vector<Polynomial> ends;
    const auto add_end = [&](const Polynomial& end) {
      if (std::ranges::any_of(ends, [&](const Polynomial& other) { return covers(other, end); }))
        return;
      std::erase_if(ends, [&](const Polynomial& other) { return covers(end, other); });
      ends.push_back(end);
    };
    bool is_sure = !access.escapes;
    for (const std::optional<Polynomial>& end : access.ends) {
      if (end) add_end(*end);
      is_sure &= end.has_value();
    }
    if (!is_sure) {
      Polynomial all = static_cast<std::int64_t>(type.bytes > 0 ? type.bytes : 16);
      for (const Polynomial& extent : facts_.elements) all = all * extent;
      add_end(all);
      guesses.emplace_back("its count");
    }
    std::set<std::string> counts;
    for (const Polynomial& end : ends)
      counts.insert(fixed_text(divided(end, stored_type(type).bytes())));
    if (counts.size() > 1) counts.erase("1");
    if (counts.empty()) return "1";
    return counts.size() == 1 ? *counts.begin() : fmt::format("max({})", fmt::join(counts, ", "));
  }

  void add_buffer(int parameter) {
    const Variable& argument = facts_.program.variables[parameter];
    const Access access = access_of(parameter);
    const ElementType type = stored_type(argument.type);
    const bool is_output = outputs_.contains(parameter);
    std::vector<std::string> guesses;
    const std::string count = count_of(access, argument.type, guesses);
    // A guess that holds at a large size may overrun at a small one.
    if (!guesses.empty()) draft_.check_sizes.clear();
    std::string fill = "\"random\"";
    std::string note;
    std::string role = is_output ? R"(, "output": true)" : "";
    if (access.writes && !access.reads && !access.escapes) {
      fill.clear();
      // The tuner trusts an output that is one constant only if the file states it.
      if (access.stored.size() == 1 && *access.stored.begin()) {
        role += fmt::format(R"(, "expect": {{ "formula": {} }})", **access.stored.begin());
      }
    } else if (!argument.type.has_element) {
      fill = "0";
      guesses.emplace_back("its fill: a \"setup\" kernel can write real values");
    } else if (is_output && access.accumulates) {
      fill = "0";
      note = "The kernel adds to it, so it is filled again before each run.";
    } else if (!is_real(type.scalar) && access.holds_indices) {
      fill = "[0, 16]";
      guesses.emplace_back("its range, as it holds indices");
    } else if (is_output) {
      note = "The kernel may read it too, so it is filled again before each run.";
    }
    if (is_output && !access.writes) guesses.emplace_back("whether the kernel writes it");
    if (!guesses.empty())
      note = fmt::format("{}{}. {}", guess_mark, fmt::join(guesses, "; "), note);
    draft_.buffers.push_back(
        {argument.name,
         fmt::format(R"({{ "type": "{}", "count": {}{}{} }})", type.name(), json_expression(count),
                     fill.empty() ? "" : ", \"fill\": " + fill, role),
         note.substr(0, note.find_last_not_of(' ') + 1)});
  }

  const KernelFacts& facts_;
  Draft& draft_;
  std::set<int> outputs_;
  int last_buffer_ = -1;
};

}  // namespace

void draft_arguments(const KernelFacts& facts, Draft& draft) {
  ArgumentDrafter drafter(facts, draft);
  for (const int parameter : facts.kernel.parameters) drafter.add(parameter);
}

}  // namespace ocltune
