// How a row of merged items reaches its variables and memory.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "ocltune/draft/rewrite/row_code.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

/// One item's value, put together from the vectors of its components.
std::string in_lane(const Type& type, const std::vector<std::string>& parts,
                    const std::string& lane) {
  std::string text;
  for (const std::string& part : parts) {
    text += fmt::format("{}OT_AT({}, {})", text.empty() ? "" : ", ", part, lane);
  }
  return parts.size() == 1 ? text : fmt::format("(({})({}))", type.element.name(), text);
}

/// The memory from `first` on, as vectors.
std::string vectors_at(const Type& type, const std::string& first) {
  return fmt::format("(({}ot_unaligned_{}*)&{})", space_keyword(type.space),
                     scalar_name(type.element.scalar), first);
}

/// Without a test, it is `fast`.
std::string if_else(const std::string& test, const std::string& fast, const std::string& slow) {
  return test.empty() ? fast : fmt::format("if ({}) {{\n{}}} else {{\n{}}}\n", test, fast, slow);
}

std::string all_of(const std::string& mask) { return mask.empty() ? "" : "OT_ALL(" + mask + ")"; }

/// An element of three numbers takes the room of four.
std::size_t stored_numbers(const Type& type) { return type.bytes / size_of(type.element.scalar); }

std::string vector_load(const Type& type, const std::string& from,
                        const std::vector<std::string>& to) {
  if (to.size() == 1) return fmt::format("{} = *{};\n", to[0], from);
  std::string lines = fmt::format(
      "{0} ot_all[{1}];\nOT_EACH_OF({1}) ot_all[ot_at] = {2}[ot_at];\nOT_SPLIT({0}, ot_all, {1})\n",
      vector_type(type), stored_numbers(type), from);
  for (std::size_t index = 0; index < to.size(); ++index) {
    lines += fmt::format("{} = ot_all[{}];\n", to[index], index);
  }
  if (type.bytes != 4 || stored_numbers(type) != 4) return "{\n" + lines + "}\n";
  // Shifts part a pixel's bytes much faster than shuffles do.
  std::string shifts = fmt::format("const ot_uint ot_all = *({}ot_unaligned_uint*){};\n",
                                   space_keyword(type.space), from);
  for (std::size_t index = 0; index < to.size(); ++index) {
    shifts += fmt::format("{} = OT_CONVERT({}, ot_all >> {});\n", to[index], vector_type(type),
                          8 * index);
  }
  return fmt::format("{{\n#ifdef __ENDIAN_LITTLE__\n{}#else\n{}#endif\n}}\n", shifts, lines);
}

/// Takes the vectors of the components from the array `ot_each`, which has a value for each lane.
std::string from_each(const Type& type, const std::vector<std::string>& to) {
  const Type own = number_type(type.element);
  return vector_load(own, vectors_at(own, "ot_each[0]"), to);
}

/// Evaluates `text` for each lane, into the vectors of its components.
std::string each_lane_of(const Type& type, const std::string& text,
                         const std::vector<std::string>& to) {
  if (to.size() == 1) return fmt::format("OT_EACH_LANE OT_AT({}, ot_lane) = {};\n", to[0], text);
  return fmt::format("{{\n{} ot_each[OT_WIDTH];\nOT_EACH_LANE ot_each[ot_lane] = {};\n{}}}\n",
                     type.element.name(), text, from_each(type, to));
}

std::string vector_store(const Type& type, const std::string& to,
                         const std::vector<std::string>& from) {
  if (from.size() == 1) return fmt::format("*{} = {};\n", to, from[0]);
  return fmt::format(
      "{{\n{0} ot_all[{1}] = {{{2}}};\nOT_JOIN({0}, ot_all, {1})\n"
      "OT_EACH_OF({1}) {3}[ot_at] = ot_all[ot_at];\n}}\n",
      vector_type(type), stored_numbers(type), fmt::join(from, ", "), to);
}

}  // namespace

std::string vector_type(const Type& type) {
  return fmt::format("ot_{}",
                     type.kind == Type::Kind::boolean ? "int" : scalar_name(type.element.scalar));
}

std::string selection(const Type& type, const std::string& mask, const std::string& chosen,
                      const std::string& other) {
  // A vector's condition must be as wide as its values.
  const std::size_t bytes = size_of(type.element.scalar);
  const char* wide = bytes == 8 ? "long" : (bytes == 2 ? "short" : "char");
  const std::string condition =
      bytes == 4 ? mask : fmt::format("OT_CONVERT(ot_{}, {})", wide, mask);
  return fmt::format("({} ? {} : {})", condition, chosen, other);
}

bool may_fault(const Program& program, const Node& expression) {
  return any_node(expression, [&](const Node& node) {
    if (node.kind == Kind::call) return !is_built_in(program, node, BuiltIn::computes);
    if (node.kind == Kind::binary && (node.text == "/" || node.text == "%")) {
      return !is_real(node.type.element.scalar) && !(node[1].has_number && node[1].number > 0);
    }
    if (node.kind == Kind::subscript) return private_root(program, node) < 0 || !node[1].has_number;
    return (node.kind == Kind::prefix && node.text == "*") || node.text.starts_with("->");
  });
}

std::string RowCode::take_lines() { return std::exchange(lines_, ""); }

std::string RowCode::named(const std::string& type, const std::string& value) {
  std::string name = fmt::format("ot_{}", ++names_);
  lines_ += fmt::format("{} {} = {};\n", type, name, value);
  return name;
}

RowCode::Parts RowCode::new_parts(const Type& type) {
  Parts parts(type.element.lanes);
  for (std::string& part : parts) part = named(vector_type(type), "0");
  return parts;
}

std::optional<RowCode::Parts> RowCode::variable_parts(const Node& place,
                                                      const std::string& lane) const {
  const int root = private_root(program_, place);
  if (root < 0 || shapes_.storage(root) != Storage::vectors) return std::nullopt;
  Parts parts;
  if (place.kind == Kind::swizzle) {
    const Parts whole = variable_parts(place[0], lane).value();
    for (const int index : place.components) parts.push_back(whole.at(index));
    return parts;
  }
  std::string indices;
  for (const Node* at = &place; at->kind == Kind::subscript; at = &(*at)[0][0]) {
    indices.insert(0, "[" + item(lane).expression((*at)[1]) + "]");
  }
  const std::string whole = program_.variables[root].name + "[ot_row]" + indices;
  const std::size_t components = place.type.element.lanes;
  for (std::size_t index = 0; index < components; ++index) {
    parts.push_back(components == 1 ? whole : fmt::format("{}[{}]", whole, index));
  }
  return parts;
}

std::optional<std::string> RowCode::item_variable(const Node& node, const std::string& lane) const {
  if (const auto parts = variable_parts(node, lane)) return in_lane(node.type, *parts, lane);
  if (node.kind != Kind::variable || shapes_.storage(node.variable) == Storage::single) return {};
  const std::string first = program_.variables[node.variable].name + "[ot_row]";
  const Shape shape = shapes_.of(node);
  if (shape.kind == Shape::Kind::varying) return first + "[" + lane + "]";
  if (shape.kind == Shape::Kind::row || lane == "0") return first;
  const bool is_pointer = node.type.kind == Type::Kind::pointer;
  const std::int64_t stride =
      is_pointer ? shape.stride / static_cast<std::int64_t>(node.type.bytes) : shape.stride;
  const std::string step = stride == 1 ? lane : fmt::format("{} * {}", lane, stride);
  if (shape.range != Shape::Range::wraps) return fmt::format("({} + {})", first, step);
  return fmt::format("(({})({} + ({})({})))", node.type.element.name(), first,
                     node.type.bytes == 4 ? "uint" : "ulong", step);
}

Printer RowCode::item(const std::string& lane) const {
  return Printer(program_, [this, lane](const Node& node) { return item_variable(node, lane); });
}

std::string RowCode::gather(const Node& node, const Parts& to, const std::string& mask) {
  const std::string type = node.type.element.name();
  const std::string text = item("ot_lane").expression(node);
  // A copy of a function for each lane would take long to compile, and gain little.
  const bool is_large = any_node(node, [&](const Node& inner) {
    return inner.kind == Kind::call &&
           (program_.find(inner.text) != nullptr || inner.text.starts_with("read_image"));
  });
  if (mask.empty() && !is_large) return each_lane_of(node.type, text, to);
  return fmt::format(
      "{{\n{0} ot_each[OT_WIDTH];\nOT_LANE_LOOP {{\not_each[ot_lane] = 0;\n"
      "{1}ot_each[ot_lane] = {2};\n}}\n{3}}}\n",
      type, mask.empty() ? "" : "if (OT_AT(" + mask + ", ot_lane)) ", text,
      to.size() == 1 ? each_lane_of(node.type, "ot_each[ot_lane]", to) : from_each(node.type, to));
}

std::optional<RowCode::Neighbours> RowCode::neighbours(const Node& place, const std::string& mask) {
  if (shapes_.is_contiguous(place)) {
    return {{"", vectors_at(place.type, item("0").operand(place)), ""}};
  }
  if (!shapes_.may_be_contiguous(place)) return std::nullopt;
  const std::string index = named_parts(place[1], mask)[0];
  const std::string base = item("0").operand(place[0]);
  return {{fmt::format("OT_COUNTS_UP({}, {})", vector_type(place[1].type), index),
           vectors_at(place.type, fmt::format("{}[OT_AT({}, 0)]", base, index)),
           fmt::format("{}[OT_AT({}, ot_lane)]", base, index)}};
}

RowCode::Parts RowCode::load(const Node& node, const std::string& mask) {
  const std::optional<Neighbours> run = neighbours(node, mask);
  Parts parts = new_parts(node.type);
  const std::string own = item("ot_lane").expression(node);
  const std::string fast = run ? if_else(run->test, vector_load(node.type, run->vectors, parts),
                                         each_lane_of(node.type, run->own, parts))
                               : gather(node, parts, "");
  const std::string slow =
      shapes_.is_contiguous(node) && parts.size() == 1
          ? fmt::format(
                "ot_int ot_active = {};\n{} ot_some;\nOT_VECTOR_LOOP OT_ELEMENT({}, ot_some) = "
                "OT_ELEMENT(int, ot_active) ? {} : 0;\n{} = ot_some;\n",
                mask, vector_type(node.type), node.type.element.name(), own, parts[0])
          : gather(node, parts, mask);
  lines_ += if_else(may_fault(program_, node) ? all_of(mask) : "", fast, slow);
  return parts;
}

void RowCode::store(const Node& place, const Parts& parts, const std::string& mask) {
  const std::optional<Neighbours> run = neighbours(place, mask);
  const std::string own = item("ot_lane").expression(place);
  const std::string value = in_lane(place.type, parts, "ot_lane");
  const auto scatter = [&](const std::string& to) {
    return fmt::format("OT_EACH_LANE {} = {};\n", to, value);
  };
  const std::string fast =
      run ? if_else(run->test, vector_store(place.type, run->vectors, parts), scatter(run->own))
          : scatter(own);
  const std::string slow =
      shapes_.is_contiguous(place) && parts.size() == 1
          ? fmt::format(
                "ot_int ot_active = {};\n{} ot_some = {};\nOT_VECTOR_LOOP "
                "if (OT_ELEMENT(int, ot_active)) {} = OT_ELEMENT({}, ot_some);\n",
                mask, vector_type(place.type), parts[0], own, place.type.element.name())
          : fmt::format("OT_LANE_LOOP if (OT_AT({}, ot_lane)) {} = {};\n", mask, own, value);
  lines_ += if_else(all_of(mask), fast, slow);
}

std::string RowCode::load_block(const Node& place, const std::vector<const Node*>& uses) {
  const std::string name = fmt::format("ot_block{}", ++names_);
  for (const Node* use : uses) blocks_[use] = name;
  lines_ += fmt::format(
      "OT_EACH_LANE {0}[ot_row][ot_lane] = *{1};\nOT_SPLIT({2}, {0}[ot_row], OT_WIDTH)\n", name,
      vectors_at(place.type, item("ot_lane").operand(place)), vector_type(place.type));
  return fmt::format("{} {}[OT_ROWS][OT_WIDTH];\n", vector_type(place.type), name);
}

void RowCode::assign(const Node& target, const Node& value_node, const std::string& mask,
                     bool keeps_old_values) {
  const std::optional<Parts> places = variable_parts(target, "0");
  // All components are computed before any is changed.
  const bool is_direct = places && places->size() == 1;
  const Parts parts = is_direct ? value(value_node, mask) : named_parts(value_node, mask);
  if (!places) return store(target, parts, mask);
  const std::string guard =
      !mask.empty() && may_fault(program_, target) ? "if (OT_ANY(" + mask + ")) " : "";
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const std::string& place = places->at(index);
    lines_ += fmt::format(
        "{}{} = {};\n", guard, place,
        keeps_old_values ? selection(target.type, mask, parts[index], place) : parts[index]);
  }
}

}  // namespace ocltune::syntax
