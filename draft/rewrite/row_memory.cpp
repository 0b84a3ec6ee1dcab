// How a row of merged items reaches its variables and memory.
#include <fmt/format.h>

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

/// The row's elements from `first` on, as one vector.
std::string neighbours(const Type& type, const std::string& first) {
  return fmt::format("*({}ot_unaligned_{}*)&{}", space_keyword(type.space), type.element.name(),
                     first);
}

/// `fast` suits only a row whose items are all active.
std::string by_mask(const std::string& mask, const std::string& fast, const std::string& slow) {
  if (mask.empty()) return fast;
  return fmt::format("if (OT_ALL({})) {{\n{}}} else {{\n{}}}\n", mask, fast, slow);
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
  const auto spread = [&](const std::string& from) {
    std::string lines;
    for (std::size_t index = 0; index < to.size(); ++index) {
      lines += fmt::format("OT_AT({}, ot_lane) = {}{};\n", to[index], from,
                           to.size() == 1 ? "" : fmt::format(".s{:x}", index));
    }
    return lines;
  };
  // A copy of a function for each lane would take long to compile, and gain little.
  const bool is_large = any_node(node, [&](const Node& inner) {
    return inner.kind == Kind::call &&
           (program_.find(inner.text) != nullptr || inner.text.starts_with("read_image"));
  });
  if (mask.empty() && !is_large) {
    return fmt::format("OT_EACH_LANE {{\nconst {} ot_one = {};\n{}}}\n", type, text,
                       spread("ot_one"));
  }
  return fmt::format(
      "{{\n{0} ot_each[OT_WIDTH];\nOT_LANE_LOOP {{\not_each[ot_lane] = 0;\n"
      "{1}ot_each[ot_lane] = {2};\n}}\nOT_EACH_LANE {{\n{3}}}\n}}\n",
      type, mask.empty() ? "" : "if (OT_AT(" + mask + ", ot_lane)) ", text,
      spread("ot_each[ot_lane]"));
}

RowCode::Parts RowCode::load(const Node& node, const std::string& mask) {
  const bool may_be_contiguous = node.kind == Kind::subscript &&
                                 node.type.kind == Type::Kind::number &&
                                 node.type.element.lanes == 1 && private_root(program_, node) < 0 &&
                                 shapes_.of(node[0]).is_scalar() &&
                                 shapes_.of(node[1]).is_nearly_linear && node[1].type.bytes == 4;
  const std::string index = may_be_contiguous ? named_parts(node[1], mask)[0] : "";
  Parts parts = new_parts(node.type);
  std::string fast = gather(node, parts, "");
  if (shapes_.is_contiguous(node)) {
    fast = fmt::format("{} = {};\n", parts[0], neighbours(node.type, item("0").operand(node)));
  } else if (may_be_contiguous) {
    const std::string base = item("0").operand(node[0]);
    fast = fmt::format(
        "if (OT_COUNTS_UP({0}, {1})) {{\n{2} = {3};\n}} else {{\n"
        "OT_EACH_LANE OT_AT({2}, ot_lane) = {4}[OT_AT({1}, ot_lane)];\n}}\n",
        vector_type(node[1].type), index, parts[0],
        neighbours(node.type, fmt::format("{}[OT_AT({}, 0)]", base, index)), base);
  }
  lines_ += by_mask(may_fault(program_, node) ? mask : "", fast, gather(node, parts, mask));
  return parts;
}

void RowCode::store(const Node& place, const Parts& parts, const std::string& mask) {
  const std::string one = fmt::format("{} = {};\n", item("ot_lane").expression(place),
                                      in_lane(place.type, parts, "ot_lane"));
  const std::string fast =
      shapes_.is_contiguous(place)
          ? fmt::format("{} = {};\n", neighbours(place.type, item("0").operand(place)), parts[0])
          : "OT_EACH_LANE " + one;
  lines_ += by_mask(mask, fast, fmt::format("OT_LANE_LOOP if (OT_AT({}, ot_lane)) {}", mask, one));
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
