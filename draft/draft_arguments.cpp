#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "ocltune/draft/kernel_facts.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

using Kind = DeclaredArgument::Kind;

/// The built-in types that a typedef or struct is made of, in any branch of the preprocessor.
struct TypeParts {
  std::vector<ElementType> types;
  bool is_struct = false;
};

TypeParts parts_of(const KernelFacts& facts, const std::string& type_name) {
  std::vector<Definition> named = facts.definitions;
  std::erase_if(named, [](const Definition& definition) {
    return definition.kind != Definition::Kind::type && definition.kind != Definition::Kind::macro;
  });
  TypeParts parts;
  for (const Definition* used : reachable_from(named, type_name.substr(type_name.rfind(' ') + 1))) {
    std::string previous;
    for (const std::string& token : used->tokens) {
      parts.is_struct |= token == "struct" || token == "union";
      if (const auto type = find_element_type(previous == "unsigned" ? "u" + token : token)) {
        parts.types.push_back(*type);
      } else if (previous == "unsigned") {
        parts.types.push_back({Scalar::u32});
      }
      previous = token;
    }
  }
  return parts;
}

/// How a problem file holds one of a pointer's elements.
struct Storage {
  ElementType type = {Scalar::u8};
  std::size_t count = 1;
  /// Random bytes would make no valid element.
  bool is_opaque = true;
};

Storage storage_of(const KernelFacts& facts, const DeclaredArgument& argument) {
  if (const auto type = resolved_type(facts, argument)) return {*type, 1, false};
  const std::vector<ElementType> members = parts_of(facts, argument.type_name).types;
  const auto differs = [&](ElementType member) { return member.scalar != members[0].scalar; };
  if (members.empty() || std::ranges::any_of(members, differs)) {
    return {.count = argument.type_bytes > 0 ? argument.type_bytes : 16};
  }
  return {{members[0].scalar}, argument.type_bytes / size_of(members[0].scalar), false};
}

class ArgumentDrafter {
 public:
  ArgumentDrafter(const KernelFacts& facts, const Extents& extents, Draft& draft)
      : facts_(facts), extents_(extents), draft_(draft) {}

  void add(const DeclaredArgument& argument) {
    const bool is_image = argument.kind == Kind::image;
    if (argument.type_name == "sampler_t" || (is_image && argument.type_name != "image2d_t")) {
      throw Error(
          fmt::format("the argument '{}' is of type {}, which a problem file cannot give; {}",
                      argument.name, argument.type_name,
                      is_image ? "use a buffer or an image2d_t"
                               : "declare it in the source, as a constant sampler_t"));
    }
    if (argument.kind == Kind::value) return add_value(argument);
    if (argument.kind == Kind::local) return add_local(argument);
    draft_.args.push_back({"", json_string(argument.name)});
    is_image ? add_image(argument) : add_buffer(argument);
  }

  bool has_output() const { return has_output_; }

 private:
  void add_typed(const std::string& key, const std::string& value, const std::string& comment) {
    draft_.args.push_back({"", fmt::format("{{ {}: {} }}", json_string(key), value), comment});
  }

  void add_value(const DeclaredArgument& argument) {
    const std::string& name = argument.name;
    const std::optional<ElementType> type = resolved_type(facts_, argument);
    if (!type) {
      add_typed("bytes", json_string(name + ".bin"),
                fmt::format("{}{} is a {}. Save its {} bytes in this file.", guess_mark, name,
                            argument.type_name, argument.type_bytes));
    } else if (facts_.constants.contains(name)) {
      add_typed(type->name(), json_expression(facts_.constants.at(name)), "");
    } else {
      const char* whole = name_holds(name, {"offset", "start", "first"}) ? "0" : "1";
      add_typed(type->name(), is_real(type->scalar) ? "0.75" : whole,
                guess_mark + "the value of " + name + ".");
    }
  }

  void add_local(const DeclaredArgument& argument) {
    const Storage storage = storage_of(facts_, argument);
    Extents::Product bytes = draft_.local;
    bytes.insert(bytes.begin(), std::to_string(storage.type.bytes() * storage.count));
    add_typed(
        "local", json_expression(product_text(bytes)),
        guess_mark + argument.name + " holds one element for each work-item. This is in bytes.");
  }

  void add_image(const DeclaredArgument& argument) {
    std::string type = "float4";
    for (const auto& [suffix, channels] : {std::pair{"i", "int4"}, {"ui", "uint4"}}) {
      const std::string function = argument.read_only ? "read_image" : "write_image";
      if (facts_.body.mentions({function + suffix, "(", argument.name})) type = channels;
    }
    const auto side = [&](std::size_t axis) {
      return json_expression(axis < facts_.axes.size() ? product_text(facts_.axes[axis]) : "1");
    };
    has_output_ |= !argument.read_only;
    draft_.buffers.push_back(
        {argument.name,
         fmt::format(R"({{ "type": "{}", "image": [{}, {}], {} }})", type, side(0), side(1),
                     argument.read_only ? R"("fill": "random")" : R"("output": true)"),
         guess_mark +
             R"(its size and channels. For 8-bit colour, write "uchar4" and "normalized": true.)"});
  }

  /// Whether the kernel uses one buffer's elements to find another's.
  bool is_read_as_index(const std::string& buffer) const {
    const auto leads_to_buffer = [&](const std::string& token) {
      return token == buffer || std::ranges::count(facts_.body.first_value(token), buffer) > 0;
    };
    return std::ranges::any_of(facts_.signature.arguments, [&](const DeclaredArgument& argument) {
      return argument.kind != Kind::value &&
             std::ranges::any_of(
                 facts_.body.access(argument.name).indices,
                 [&](const Tokens& index) { return std::ranges::any_of(index, leads_to_buffer); });
    });
  }

  std::string count_of(const Access& access, std::size_t each,
                       std::vector<std::string>& guesses) const {
    std::set<Extents::Product> products;
    bool is_sure = !access.escapes;
    for (const Tokens& index : access.indices) {
      const std::optional<Extents::Product> extent = extents_.of(index);
      if (extent) products.insert(*extent);
      is_sure &= extent.has_value();
    }
    if (!is_sure) {
      Extents::Product all_items;
      for (const Extents::Product& axis : facts_.axes) {
        all_items.insert(all_items.end(), axis.begin(), axis.end());
      }
      std::ranges::sort(all_items);
      products.insert(all_items);
      guesses.emplace_back("its count");
    }
    std::vector<std::string> counts;
    std::int64_t fixed = 0;
    for (const Extents::Product& product : products) {
      const std::string text = product_text(product);
      fixed = std::max(fixed, integer_literal(text).value_or(0));
      if (!integer_literal(text)) counts.push_back(text);
    }
    if (fixed > 1 || counts.empty()) counts.push_back(std::to_string(fixed));
    const std::string count =
        counts.size() == 1 ? counts[0] : fmt::format("max({})", fmt::join(counts, ", "));
    return product_text({std::to_string(each), count});
  }

  void add_buffer(const DeclaredArgument& argument) {
    const Access access = facts_.body.access(argument.name);
    const Storage storage = storage_of(facts_, argument);
    const bool is_output = !argument.read_only && (access.writes || access.escapes);
    std::vector<std::string> guesses;
    const std::string count = count_of(access, storage.count, guesses);
    // A guess that holds at a large size may overrun at a small one.
    if (!guesses.empty()) draft_.check_sizes.clear();
    std::string fill = "\"random\"";
    std::string note;
    if (is_output && !access.reads && !access.escapes) {
      fill.clear();
    } else if (storage.is_opaque) {
      fill = "0";
      guesses.push_back("its fill: a \"setup\" kernel can write real values of " +
                        argument.type_name);
    } else if (is_output && access.accumulates) {
      fill = "0";
      note = "The kernel adds to it, so it is filled again before each run.";
    } else if (!is_real(storage.type.scalar) && is_read_as_index(argument.name)) {
      fill = "[0, 32]";
      guesses.emplace_back("its range, as it holds indices");
    } else if (is_output) {
      note = "The kernel may read it too, so it is filled again before each run.";
    }
    if (is_output && !access.writes) guesses.emplace_back("whether the kernel writes it");
    if (!guesses.empty()) {
      note = fmt::format("{}{}. {}", guess_mark, fmt::join(guesses, "; "), note);
    }
    has_output_ |= is_output;
    draft_.buffers.push_back(
        {argument.name,
         fmt::format(R"({{ "type": "{}", "count": {}{}{} }})", storage.type.name(),
                     json_expression(count), fill.empty() ? "" : ", \"fill\": " + fill,
                     is_output ? R"(, "output": true)" : ""),
         note.substr(0, note.find_last_not_of(' ') + 1)});
  }

  const KernelFacts& facts_;
  const Extents& extents_;
  Draft& draft_;
  bool has_output_ = false;
};

}  // namespace

std::optional<ElementType> resolved_type(const KernelFacts& facts,
                                         const DeclaredArgument& argument) {
  if (const auto type = find_element_type(argument.type_name)) return type;
  const TypeParts parts = parts_of(facts, argument.type_name);
  const auto found = std::ranges::find(parts.types, argument.type_bytes, &ElementType::bytes);
  return parts.is_struct || found == parts.types.end() ? std::nullopt : std::optional(*found);
}

void draft_arguments(const KernelFacts& facts, const Extents& extents, Draft& draft) {
  ArgumentDrafter drafter(facts, extents, draft);
  for (const DeclaredArgument& argument : facts.signature.arguments) drafter.add(argument);
  if (!drafter.has_output()) {
    throw Error("the kernel '" + facts.signature.name +
                "' writes to none of its arguments, so there is no result to check; pick another "
                "with --kernel");
  }
}

}  // namespace ocltune
