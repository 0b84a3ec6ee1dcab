#include "ocltune/draft/rewrite/kernel_variants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "ocltune/draft/rewrite/lockstep.hpp"
#include "ocltune/draft/rewrite/math_functions.hpp"
#include "ocltune/draft/rewrite/positions.hpp"
#include "ocltune/draft/rewrite/printer.hpp"
#include "ocltune/draft/rewrite/simplify.hpp"
#include "ocltune/draft/rewrite/variable_names.hpp"
#include "ocltune/draft/syntax/effects.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;
using Merging = KernelVariants::Merging;

/// In nodes of the tree.
constexpr std::size_t long_call_size = 250;

/// Throws Error for what items that run together cannot do.
void check_lockstep(const Program& program, const Node& body) {
  const auto is_atomic = [&](const Node& node) {
    return is_built_in(program, node, BuiltIn::atomic);
  };
  // An item that waits for a lock would keep the merged item that holds it from going on.
  const auto may_wait = [&](const Node& node) {
    if (is_atomic(node)) return node.text.find("xch") != std::string::npos;
    if (node.kind != Kind::loop) return false;
    return any_node(node[1], is_atomic) || any_node(node, [&](const Node& inner) {
             return inner.text == "atomic_load" ||
                    (inner.type.is_volatile && inner.type.space == AddressSpace::in_global);
           });
  };
  if (const Node* found = find_reached(program, body, may_wait)) {
    throw Error(found->place + ": a work-item may wait for another here");
  }
  for_each_node(body, [&](const Node& node) {
    if (node.kind == Kind::jump && node.text.starts_with("goto")) {
      throw Error(node.place + ": there is a goto");
    }
    const bool points = node.kind == Kind::decay || (node.kind == Kind::prefix && node.text == "&");
    if (points && node[0].kind == Kind::list) {
      throw Error(node.place + ": a pointer to a literal is made");
    }
  });
}

class VariantWriter {
 public:
  VariantWriter(Program program, Function kernel, const LaunchFacts& facts, Merging merging)
      : program_(std::move(program)), kernel_(std::move(kernel)), facts_(facts) {
    result_.merging = merging;
  }

  KernelVariants write(const std::set<std::string>& taken) {
    const std::size_t original_functions = program_.functions.size();
    result_.has_barriers = find_reached(program_, kernel_.body, [&](const Node& node) {
                             return is_built_in(program_, node, BuiltIn::barrier);
                           }) != nullptr;
    if (result_.merging != Merging::none) {
      positions_ = replace_position_queries(program_, kernel_, facts_.dimensions,
                                            "ot_" + kernel_.name + "_");
    }
    copy_changed_parameters();
    hoist_fixed_variables(kernel_.body);
    Node merged;
    if (result_.merging != Merging::none) or_one_by_one([&] { merged = simplified(); });
    std::vector<int> outermost = kernel_.parameters;
    for (const Position& position : positions_) outermost.push_back(position.variable);
    name_variables(program_, outermost, {&fixed_, &kernel_.body, &merged}, taken);
    std::string body = this->body(merged, false);
    if (result_.can_swap)
      body = "#if OT_SWAP\n" + this->body(merged, true) + "#else\n" + body + "#endif\n";
    describe(result_.has_lockstep ? merged : kernel_.body);

    std::string code;
    for (std::size_t index = original_functions; index < program_.functions.size(); ++index) {
      code += helper(program_.functions[index]);
    }
    code += fmt::format("OT_KERNEL void {}(\n    {}) {{\n{}{}}}\n", variant_name(kernel_.name),
                        parameters(), preamble(body), body);
    result_.code = indented(code);
    return result_;
  }

 private:
  /// Where items cannot run together, they can still run in turn, unless they meet at barriers.
  void or_one_by_one(const std::function<void()>& attempt) {
    try {
      attempt();
      result_.has_lockstep = true;
    } catch (const Error& error) {
      if (result_.has_barriers) throw;
      result_.has_lockstep = false;
      result_.notes.push_back(error.what() +
                              std::string(", so merged items run one after another"));
    }
  }

  /// Each merged item needs its own copy of a parameter that the kernel changes.
  void copy_changed_parameters() {
    std::set<int> changed = updated_variables(program_, kernel_.body);
    changed.merge(escaping_variables(program_, kernel_.body));
    for (int& parameter : kernel_.parameters) {
      if (!changed.contains(parameter)) continue;
      Variable given = program_.variables[parameter];
      given.name += "_given";
      const int original = std::exchange(parameter, add_variable(program_, std::move(given)));
      kernel_.body.children.insert(
          kernel_.body.children.begin(),
          make_declaration(original, {make_variable(program_, parameter)}));
    }
  }

  /// What all items share must be declared once, in the kernel's outermost block.
  void hoist_fixed_variables(Node& body) {
    change_nodes(body, [&](Node& node) {
      if (node.kind != Kind::declaration) return;
      const Variable& variable = program_.variables[node.variable];
      if (variable.space == AddressSpace::in_private && variable.type.kind != Type::Kind::sampler) {
        return;
      }
      fixed_.children.push_back(std::exchange(node, Node{}));
    });
  }

  Node simplified() {
    check_lockstep(program_, kernel_.body);
    Node body = with_calls_inlined(program_, kernel_.body);
    check_lockstep(program_, body);
    // A label that no goto names means nothing.
    change_nodes(body, [](Node& node) {
      if (node.kind == Kind::label && node.text != "case" && node.text != "default") node = {};
    });
    hoist_fixed_variables(body);
    separate_counters(program_, body);
    split_structs(program_, body);
    name_components(program_, body);
    expand_assignments(program_, body);
    count_from_offsets(program_, body);
    std::set<int> unshared;
    for (const std::size_t index : facts_.unshared) unshared.insert(kernel_.parameters.at(index));
    promote_accumulators(program_, body, unshared);
    return body;
  }

  static std::size_t launch_axis(const Position& position, bool is_swapped) {
    return is_swapped && position.axis < 2 ? 1 - position.axis : position.axis;
  }

  Shapes shapes_of(const Node& merged, bool is_swapped) const {
    std::map<int, Shape> given;
    for (const Position& position : positions_) {
      if (position.query != "get_global_id" && position.query != "get_local_id") continue;
      given[position.variable] = launch_axis(position, is_swapped) == 0
                                     ? Shape{Shape::Kind::linear, 1, Shape::Range::id}
                                     : Shape{Shape::Kind::row};
    }
    return {program_, merged, given, !result_.has_barriers};
  }

  /// For the first item of the row `ot_row`.
  std::string position_text(const Position& position, bool is_swapped) const {
    const std::size_t axis = launch_axis(position, is_swapped);
    const std::string& query = position.query;
    if (query == "get_global_id") return fmt::format("get_global_offset({0}) + OT_INDEX_{0}", axis);
    if (query == "get_local_id") return fmt::format("OT_LOCAL_{}", axis);
    if (query == "get_global_size" && result_.merging == Merging::freely) {
      return fmt::format("ot_range{}", axis);
    }
    return query.ends_with("size") ? fmt::format("{0}({1}) * OT_FACTOR_{1}", query, axis)
                                   : fmt::format("{}({})", query, axis);
  }

  /// Whether the item `lane` of the row `ot_row` is one of the original launch's.
  std::string is_in_range(const std::string& lane) const {
    std::string test = fmt::format("OT_INDEX_0 + {} < ot_range0", lane);
    for (std::size_t axis = 1; axis < facts_.dimensions; ++axis) {
      test += fmt::format(" && OT_INDEX_{0} < ot_range{0}", axis);
    }
    return test;
  }

  std::string together(const Node& merged, bool is_swapped) {
    const Shapes shapes = shapes_of(merged, is_swapped);
    std::string code;
    if (result_.merging == Merging::freely) {
      code = fmt::format(
          "{{\nint ot_row = 0;\nif (!({})) return;\n"
          "ot_row = OT_ROWS - 1;\nif (!({})) goto ot_one_by_one;\n}}\n",
          is_in_range("0"), is_in_range("OT_WIDTH - 1"));
    }
    for (const Position& position : positions_) {
      const std::string& name = program_.variables[position.variable].name;
      const std::string text = position_text(position, is_swapped);
      code +=
          shapes.storage(position.variable) == Storage::single
              ? fmt::format("const size_t {} = {};\n", name, text)
              : fmt::format("size_t {0}[OT_ROWS];\nOT_EACH_ROW {0}[ot_row] = {1};\n", name, text);
    }
    return code + lockstep_code(program_, merged, shapes);
  }

  std::string one_by_one(bool is_swapped) const {
    const Printer printer(program_, [](const Node& node) -> std::optional<std::string> {
      if (node.kind != Kind::jump || node.text != "return") return std::nullopt;
      return "goto ot_next_item;\n";
    });
    std::string code = "OT_EACH_ITEM {\n";
    for (const Position& position : positions_) {
      const bool has_lanes =
          position.query.ends_with("al_id") && launch_axis(position, is_swapped) == 0;
      code += fmt::format("const size_t {} = {}{};\n", program_.variables[position.variable].name,
                          position_text(position, is_swapped), has_lanes ? " + ot_lane" : "");
    }
    if (result_.merging == Merging::freely) code += "if (" + is_in_range("ot_lane") + ") ";
    return code + "{\n" + printer.statements(kernel_.body) + "}\not_next_item:;\n}\n";
  }

  std::size_t contiguous_accesses(const Node& merged, bool is_swapped) const {
    const Shapes shapes = shapes_of(merged, is_swapped);
    std::size_t count = 0;
    for_each_node(merged, [&](const Node& node) {
      count += shapes.is_contiguous(node) || shapes.may_be_contiguous(node) ? 1 : 0;
    });
    return count;
  }

  std::string body(const Node& merged, bool is_swapped) {
    if (result_.merging == Merging::none) return Printer(program_).statements(kernel_.body);
    std::string code;
    if (result_.has_lockstep) or_one_by_one([&] { code = together(merged, is_swapped); });
    if (!is_swapped && facts_.dimensions > 1) {
      const bool is_known = result_.has_lockstep;
      result_.can_swap = !is_known || contiguous_accesses(merged, true) > 0;
      result_.needs_swap = is_known && result_.can_swap && contiguous_accesses(merged, false) == 0;
    }
    if (result_.has_barriers) return code;
    if (!code.empty())
      code = "#if OT_ITEMS > 1\n{\n" + code + "return;\n}\not_one_by_one:;\n#endif\n";
    return code + one_by_one(is_swapped);
  }

  void describe(const Node& body) {
    for_each_node(body, [&](const Node& node) {
      result_.code_size += is_long_call(node) ? long_call_size : 1;
      result_.can_unroll |= takes_unroll_factor(node);
      if (const int level = node.kind == Kind::call ? vector_math_level(node.text) : 0) {
        result_.vector_math_levels.insert(level);
      }
      if (node.kind != Kind::declaration || !result_.has_lockstep) return;
      const Variable& variable = program_.variables[node.variable];
      if (variable.type.kind != Type::Kind::array && variable.type.kind != Type::Kind::record)
        return;
      result_.private_bytes +=
          variable.type.bytes * (variable.extents.empty() ? 1 : variable.extents[0].number);
    });
  }

  std::string helper(const Function& function) const {
    const Printer printer(program_);
    std::vector<std::string> list;
    for (const int parameter : function.parameters) {
      list.push_back(printer.declaration(program_.variables[parameter]));
    }
    Variable head = function.result;
    head.name = fmt::format("{}({})", function.name, fmt::join(list, ", "));
    return fmt::format("{} {{\n{}}}\n\n", printer.declaration(head),
                       printer.statements(function.body));
  }

  std::string parameters() const {
    // A compiler may move the accesses of a restrict pointer across a barrier or a fence.
    const bool synchronises = find_reached(program_, kernel_.body, [&](const Node& node) {
                                return node.text.ends_with("barrier") ||
                                       node.text.ends_with("fence") ||
                                       is_built_in(program_, node, BuiltIn::cooperates);
                              }) != nullptr;
    std::vector<std::string> list;
    for (std::size_t index = 0; index < kernel_.parameters.size(); ++index) {
      Variable parameter = program_.variables[kernel_.parameters[index]];
      if (facts_.unshared.contains(index) && parameter.type.kind == Type::Kind::pointer &&
          (parameter.type.is_const || !synchronises)) {
        parameter.name.insert(0, "restrict ");
      }
      list.push_back(Printer(program_).declaration(parameter));
    }
    for (std::size_t axis = 0; result_.merging == Merging::freely && axis < facts_.dimensions;
         ++axis) {
      list.push_back(fmt::format("ulong ot_range{}", axis));
    }
    return fmt::format("{}", fmt::join(list, ",\n    "));
  }

  std::string preamble(const std::string& body) const {
    std::string code;
    for (int index = 0; index <= static_cast<int>(Scalar::f64); ++index) {
      const std::string_view name = scalar_name(static_cast<Scalar>(index));
      if (body.find(fmt::format("ot_{}", name)) == std::string::npos && name != "int") continue;
      code += fmt::format("OT_TYPES({0}, ot_{0}, ot_unaligned_{0});\n", name);
    }
    code += Printer(program_).statements(fixed_);
    for (const auto& [index, text] : facts_.constants) {
      const Variable& parameter = program_.variables[kernel_.parameters.at(index)];
      if (parameter.type.is_integer()) code += fmt::format("{} = {};\n", parameter.name, text);
    }
    return code;
  }

  Program program_;
  Function kernel_;
  const LaunchFacts& facts_;
  std::vector<Position> positions_;
  Node fixed_;
  KernelVariants result_;
};

}  // namespace

KernelVariants write_variants(const Program& program, const Function& kernel,
                              const LaunchFacts& facts, const std::set<std::string>& taken) {
  for (const Function* reached : reached_from(program, kernel)) {
    if (!reached->obstacle.empty()) throw Error(reached->obstacle);
  }
  try {
    const Node* group_use = find_group_use(program, kernel);
    if (group_use != nullptr && !facts.has_group) {
      throw Error(group_use->place + ": it uses its work-group, whose size the launch leaves open");
    }
    const Merging merging = group_use == nullptr ? Merging::freely : Merging::within_group;
    return VariantWriter(program, kernel, facts, merging).write(taken);
  } catch (const Error& error) {
    KernelVariants variants = VariantWriter(program, kernel, facts, Merging::none).write(taken);
    variants.notes.push_back(error.what() + std::string(", so work-items are not merged"));
    return variants;
  }
}

}  // namespace ocltune::syntax
