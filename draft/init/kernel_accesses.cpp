#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "ocltune/draft/init/kernel_model.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune {

using namespace syntax;
using Kind = Node::Kind;

namespace {

std::optional<double> number_in(const Node& node) {
  if (node.has_number) return static_cast<double>(node.number);
  if (node.kind == Kind::cast) return number_in(node[0]);
  char* end = nullptr;
  const double number = std::strtod(node.text.c_str(), &end);
  const bool is_literal = node.kind == Kind::constant && end != node.text.c_str();
  return is_literal && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace

KernelModel::Pointer KernelModel::pointer(const Node& node) const {
  if (node.kind == Kind::cast) return pointer(node[0]);
  if (node.kind == Kind::decay || (node.kind == Kind::prefix && node.text == "&"))
    return place(node[0]);
  if (node.kind == Kind::variable) {
    const Node* first = first_value(node);
    const bool is_given = parameters_.contains(node.variable);
    Pointer found = first != nullptr ? pointer(*first) : Pointer{is_given ? node.variable : -1};
    found.is_moved |= changing_.contains(node.variable);
    return found;
  }
  if (node.type.kind != Type::Kind::pointer || node.children.empty()) return {};
  const bool is_second = node.kind == Kind::conditional || node[0].type.kind != Type::Kind::pointer;
  if (node.kind == Kind::call || (is_second && node.children.size() < 2)) return {};
  Pointer found = pointer(node[is_second ? 1 : 0]);
  if (node.kind == Kind::binary && node.text == "+") {
    found.steps.emplace_back(&node[is_second ? 0 : 1], node.type.bytes);
  } else {
    found.is_moved = true;
  }
  return found;
}

KernelModel::Pointer KernelModel::place(const Node& node) const {
  if (node.kind == Kind::swizzle || (node.kind == Kind::member && node.text.starts_with('.'))) {
    return place(node[0]);
  }
  const bool is_memory = node.kind == Kind::subscript || node.kind == Kind::member ||
                         (node.kind == Kind::prefix && node.text == "*");
  Pointer found = is_memory ? pointer(node[0]) : Pointer{};
  if (node.kind == Kind::subscript) found.steps.emplace_back(&node[1], node[0].type.bytes);
  return found;
}

void KernelModel::note_indices(const Node& index, std::map<int, Access>& found,
                               std::set<int>& seen) const {
  if (const Pointer at = place(index); at.parameter >= 0) {
    found[at.parameter].holds_indices = true;
    return;
  }
  const Node* first = index.kind == Kind::variable ? first_value(index) : nullptr;
  if (first != nullptr && seen.insert(index.variable).second) note_indices(*first, found, seen);
  for (const Node& child : index.children) note_indices(child, found, seen);
}

void KernelModel::note(const Pointer& at, std::size_t bytes, bool is_written,
                       std::map<int, Access>& found) const {
  if (at.parameter < 0) return;
  Access& access = found[at.parameter];
  (is_written ? access.writes : access.reads) = true;
  Maybe end = at.is_moved ? std::nullopt : Maybe(static_cast<std::int64_t>(bytes));
  for (const auto& [index, step] : at.steps) {
    const Maybe most = largest(*index);
    end = end && most ? Maybe(*end + *most * step) : std::nullopt;
    std::set<int> seen;
    note_indices(*index, found, seen);
    const Polynomial own = value(*index).value_or(0);
    const auto uses = [&](const char* start) {
      return own.has_name([&](const std::string& name) { return name.starts_with(start); });
    };
    access.is_written_by_group |=
        is_written && uses("$get_group_id") && !uses("$get_local_id") && !uses("$get_global_id");
  }
  access.ends.push_back(end);
}

void KernelModel::walk_call(const Node& call, std::map<int, Access>& found) const {
  const std::string& name = call.text;
  const bool is_own = program_.find(name) != nullptr;
  for (std::size_t index = 0; index < call.children.size(); ++index) {
    const Node& argument = call[index];
    Pointer at = pointer(argument);
    if (at.parameter < 0) continue;
    Access& access = found[at.parameter];
    if (argument.type.kind == Type::Kind::image) {
      if (name.ends_with("imagei")) access.pixel = "int4";
      if (name.ends_with("imageui")) access.pixel = "uint4";
    } else if (argument.type.kind != Type::Kind::pointer) {
      continue;
    } else if (!is_own && (name.starts_with("vload") || name.starts_with("vstore"))) {
      const std::size_t digits = std::min(name.size(), name.find_first_of("12348"));
      const auto count = static_cast<std::size_t>(std::max(1, std::atoi(name.c_str() + digits)));
      at.steps.emplace_back(&call[index - 1], count * argument.type.bytes);
      note(at, count * argument.type.bytes, name.starts_with("vstore"), found);
    } else if (is_built_in(program_, call, BuiltIn::atomic)) {
      note(at, argument.type.bytes, true, found);
      access.reads = true;
      access.accumulates |= name.ends_with("add") || name.ends_with("inc");
    } else {
      access.escapes = true;
    }
  }
}

void KernelModel::walk(const Node& node, bool is_written, std::map<int, Access>& found) const {
  if (node.kind == Kind::call) walk_call(node, found);
  const bool is_part =
      node.kind == Kind::swizzle || (node.kind == Kind::member && node.text[0] == '.');
  if (is_part) return walk(node[0], is_written, found);
  if (node.is_expression() && node.type.kind != Type::Kind::array && !node.children.empty()) {
    note(place(node), node[0].type.bytes, is_written, found);
  }
  if (is_update(node)) {
    walk(node[0], true, found);
    found[place(node[0]).parameter].stored.insert(node.text == "=" ? number_in(node[1])
                                                                   : std::nullopt);
    if (node.text != "=") walk(node[0], false, found);
    if (node.kind == Kind::assignment) walk(node[1], false, found);
    return;
  }
  if (node.kind == Kind::loop) {
    std::set<int> seen;
    note_indices(node[1], found, seen);
  }
  // Taking an address touches nothing.
  const bool points = node.kind == Kind::prefix && node.text == "&";
  for (const Node& child : (points ? node[0] : node).children) walk(child, false, found);
}

}  // namespace ocltune
