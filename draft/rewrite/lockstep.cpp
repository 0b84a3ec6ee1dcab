#include "ocltune/draft/rewrite/lockstep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ocltune/draft/rewrite/block_loads.hpp"
#include "ocltune/draft/rewrite/row_code.hpp"
#include "ocltune/draft/syntax/effects.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

/// A jump out of `node`, if it holds one.
const Node* find_exit(const Node& node, bool in_loop = false, bool in_switch = false) {
  const bool stays = in_loop ? node.text != "return" : in_switch && node.text == "break";
  if (node.kind == Kind::jump && !stays) return &node;
  for (const Node& child : node.children) {
    const Node* found = find_exit(child, in_loop || node.kind == Kind::loop,
                                  in_switch || node.kind == Kind::switch_on);
    if (found != nullptr) return found;
  }
  return nullptr;
}

class LockstepWriter {
 public:
  LockstepWriter(const Program& program, const Shapes& shapes)
      : program_(program), shapes_(shapes), row_(program, shapes), first_(row_.item("0")) {}

  std::string statement(const Node& node) {
    if (shapes_.is_item_by_item(node)) return item_by_item(node);
    switch (node.kind) {
      case Kind::block:
        return node.children.empty() ? "" : "{\n" + statements(node) + "}\n";
      case Kind::declaration:
        return declaration(node);
      case Kind::branch:
        return assumptions(node[0]) + branch(node);
      case Kind::loop: {
        const std::string first = statements(node[0]);
        if (shapes_.is_divergent(node)) return "{\n" + first + masked_loop(node) + "}\n";
        const std::string blocks = block_loop(node);
        return "{\n" + first + blocks + loop(node) + "}\n";
      }
      case Kind::inlined:
        return inlined(node);
      case Kind::jump:
        return jump(node);
      case Kind::assignment:
        return assumptions(node) + assignment(node[0], node[1], shapes_.keeps_old_values(node));
      case Kind::call:
        if (!mask().empty() || shapes_.of(node).kind != Shape::Kind::uniform) {
          throw Error(node.place + ": merged work-items may not all reach this barrier");
        }
        [[fallthrough]];
      default:
        return first_.statement(node);
    }
  }

 private:
  /// A statement around the one being written, with the array of masks of the items within it.
  struct Level {
    const Node* statement;
    /// Empty where it has the items of the level around it.
    std::string masks;
    /// The statement is a loop, and this level is one pass of it.
    bool is_pass = false;
    std::string end_label;
  };

  std::string statements(const Node& block) {
    std::string text;
    for (const Node& inner : block.children) text += statement(inner);
    return text;
  }

  std::string within(Level level, const Node& block) {
    levels_.push_back(std::move(level));
    std::string text = statements(block);
    levels_.pop_back();
    return text;
  }

  std::string new_name(const char* kind) { return fmt::format("ot_{}{}", kind, ++names_); }

  std::string masks() const {
    const auto found = std::find_if(levels_.rbegin(), levels_.rend(),
                                    [](const Level& level) { return !level.masks.empty(); });
    return found == levels_.rend() ? "" : found->masks;
  }

  std::string mask() const { return masks().empty() ? "" : masks() + "[ot_row]"; }

  std::string each_row(const std::string& lines) {
    const std::string all = row_.take_lines() + lines;
    const bool is_short = std::ranges::count(all, '\n') == 1;
    return is_short ? "OT_EACH_ROW " + all : "OT_EACH_ROW {\n" + all + "}\n";
  }

  /// Declares masks that begin as the present ones.
  std::string copy_masks(const std::string& name) {
    return fmt::format("ot_int {}[OT_ROWS];\n", name) +
           each_row(fmt::format("{}[ot_row] = {};\n", name, mask().empty() ? "-1" : mask()));
  }

  /// Runs the lines only if the masks hold some item.
  std::string if_any(const std::string& of, const std::string& lines, const char* negation = "") {
    if (of.empty()) return lines;
    const std::string all = new_name("any");
    return fmt::format(
        "ot_int {0} = 0;\nOT_EACH_ROW {0} |= {1}[ot_row];\n"
        "if ({2}OT_ANY({0})) {{\n{3}}}\n",
        all, of, negation, lines);
  }

  std::string safely(const Node& evaluated, const std::string& lines) {
    return may_fault(program_, evaluated) ? if_any(masks(), lines) : lines;
  }

  /// Tests what the shapes take for granted in an expression.
  std::string assumptions(const Node& node) {
    std::string text;
    for (const Node& child : node.children) text += assumptions(child);
    if (!shapes_.is_assumed(node)) return text;
    const Printer last = row_.item("(OT_WIDTH - 1)");
    return text + each_row(fmt::format("if ({} > {} || {} != {} - {}) goto ot_one_by_one;\n",
                                       first_.operand(node[0]), last.operand(node[0]),
                                       first_.operand(node), last.operand(node),
                                       node.text == "%" ? "(OT_WIDTH - 1)" : "0"));
  }

  std::string each_item(const std::string& lines, bool is_small) {
    const std::string guard = mask().empty() ? "" : "if (OT_AT(" + mask() + ", ot_lane)) ";
    return fmt::format(
        "{} {}{{\n{}}}\n",
        is_small && guard.empty() ? "OT_EACH_ROW OT_EACH_LANE" : "OT_EACH_ROW OT_LANE_LOOP", guard,
        lines);
  }

  std::string item_by_item(const Node& node) {
    const auto is_barrier = [&](const Node& inner) {
      return is_built_in(program_, inner, BuiltIn::barrier);
    };
    if (const Node* barrier = find_reached(program_, node, is_barrier)) {
      throw Error(barrier->place + ": this barrier lies in code that work-items run one by one");
    }
    if (const Node* exit = find_exit(node)) {
      throw Error(exit->place + ": this jump leaves a switch, or a condition that has effects");
    }
    const Printer item = row_.item("ot_lane");
    const bool is_small = !any_node(node, [](const Node& inner) {
      return inner.kind == Kind::call || inner.kind == Kind::loop;
    });
    if (node.kind != Kind::declaration) {
      return (node.kind == Kind::assignment ? assumptions(node) : "") +
             each_item(item.statement(node), is_small);
    }
    Variable copy = program_.variables[node.variable];
    copy.name = "ot_copy";
    const std::string place = item.expression(make_variable(program_, node.variable));
    const std::string lines = fmt::format(copy.type.kind == Type::Kind::array
                                              ? fmt::runtime("{} = {};\nOT_COPY({}, ot_copy);\n")
                                              : fmt::runtime("{} = {};\n{} = ot_copy;\n"),
                                          item.declaration(copy), item.expression(node[0]), place);
    return storage(node.variable) + assumptions(node[0]) + each_item(lines, is_small);
  }

  std::string storage(int index) {
    const Variable& variable = program_.variables[index];
    const Storage kind = shapes_.storage(index);
    if (kind == Storage::vectors) {
      const std::size_t components = variable.type.element.lanes;
      // A selection reads the old value of every lane, so none may be undefined.
      return fmt::format("{} {}[OT_ROWS]{}{} = {{0}};\n", vector_type(variable.type), variable.name,
                         first_.extents(variable),
                         components == 1 ? "" : fmt::format("[{}]", components));
    }
    const char* suffix = kind == Storage::per_item ? "[OT_ROWS][OT_WIDTH]" : "[OT_ROWS]";
    // Where no item is active, a value is not computed, but a branch may still test it.
    const bool is_cleared =
        !mask().empty() && variable.type.kind != Type::Kind::record &&
        variable.type.kind != Type::Kind::array &&
        (variable.type.kind == Type::Kind::pointer || variable.type.element.lanes == 1);
    return first_.declaration(variable, kind == Storage::single ? "" : suffix) +
           (is_cleared ? " = {0};\n" : ";\n");
  }

  std::string declaration(const Node& node) {
    if (node.children.empty()) return storage(node.variable);
    const std::string tests = assumptions(node[0]);
    if (shapes_.storage(node.variable) == Storage::single) {
      if (mask().empty() || !may_fault(program_, node[0])) return tests + first_.statement(node);
      if (node[0].kind == Kind::list) {
        throw Error(node.place + ": these values are read under a condition");
      }
    }
    return tests + storage(node.variable) +
           assignment(make_variable(program_, node.variable), node[0], false);
  }

  std::string assignment(const Node& target, const Node& value, bool keeps_old_values) {
    const int root = private_root(program_, target);
    const Storage kind = root < 0 ? Storage::per_item : shapes_.storage(root);
    const auto text = [&](const Printer& printer) {
      return fmt::format("{} = {};\n", printer.expression(target), printer.expression(value));
    };
    const bool is_risky =
        !mask().empty() && (may_fault(program_, target) || may_fault(program_, value));
    if (kind == Storage::single) return if_any(is_risky ? masks() : "", text(first_));
    if (kind == Storage::per_row) {
      return each_row((is_risky ? "if (OT_ANY(" + mask() + ")) " : "") + text(first_));
    }
    if (!has_vector_form(target.type)) return each_item(text(row_.item("ot_lane")), true);
    row_.assign(target, value, mask(), keeps_old_values);
    return each_row("");
  }

  std::string either(const std::string& test, const Node& node) {
    const std::string first = statements(node[1]);
    const std::string second = statements(node[2]);
    return fmt::format("if ({}) {{\n{}{}{}}}\n", test, first, second.empty() ? "" : "} else {\n",
                       second);
  }

  std::string branch(const Node& node) {
    if (!shapes_.is_assumed(node) && !shapes_.is_divergent(node)) {
      return safely(node[0], either(first_.expression(node[0]), node));
    }
    const std::string test = row_.named("ot_int", row_.condition(node[0], mask()));
    const std::array names = {new_name("then"), new_name("else")};
    if (shapes_.is_assumed(node)) {
      const std::string text =
          fmt::format("ot_int {} = 0, {} = 0;\n", names[0], names[1]) +
          each_row(fmt::format("{1} |= {0};\n{2} |= ~{0};\n", test, names[0], names[1])) +
          fmt::format("if (OT_ANY({}) && OT_ANY({})) goto ot_one_by_one;\n", names[0], names[1]);
      return text + either("OT_ANY(" + names[0] + ")", node);
    }
    std::string text =
        fmt::format("ot_int {}[OT_ROWS], {}[OT_ROWS];\n", names[0], names[1]) +
        each_row(fmt::format("{1}[ot_row] = {3}{0};\n{2}[ot_row] = {3}~{0};\n", test, names[0],
                             names[1], mask().empty() ? "" : mask() + " & "));
    for (std::size_t side = 0; side < 2; ++side) {
      const Node& block = node[side + 1];
      if (block.children.empty()) continue;
      // Plain arithmetic costs less than the test of whether any item needs it.
      const bool is_cheap = !may_fault(program_, block) && !any_node(block, [](const Node& inner) {
        return inner.kind == Kind::loop || inner.kind == Kind::call;
      });
      const std::string lines = within({&node, names[side]}, block);
      text += is_cheap ? "{\n" + lines + "}\n" : if_any(names[side], lines);
    }
    return text;
  }

  /// Makes OT_WIDTH passes at a time, for as long as that many are left.
  std::string block_loop(const Node& node) {
    const std::vector<BlockLoad> loads = find_block_loads(program_, shapes_, node);
    if (loads.empty() || !mask().empty()) return "";
    std::string code;
    for (const auto& [place, uses] : loads) code += row_.load_block(place, uses);
    code += each_row("");
    code += "OT_EACH_STEP {\n{\n" + statements(node[2]) + "}\n";
    code += statements(node[3]) + "}\n";
    row_.forget_blocks();
    const Node& test = node[1];
    return fmt::format(
        "#if OT_WIDTH > 1\nwhile ({0} && (ulong)({1})({2}) - (ulong)({1})({3}) >= OT_WIDTH) {{\n"
        "{4}}}\n#endif\n",
        first_.expression(test), test[0].type.element.name(), first_.expression(test[1]),
        first_.expression(test[0]), code);
  }

  std::string loop(const Node& node) {
    const std::string next = new_name("next");
    levels_.push_back({&node});
    std::string body = within({&node, "", true, next}, node[2]);
    levels_.pop_back();
    if (body.find("goto " + next + ";") != std::string::npos) {
      body = "{\n" + body + "}\n" + next + ":;\n";
    }
    body += statements(node[3]);
    const std::string test = first_.expression(node[1]);
    return if_any(masks(), unroll_line(node) + (node.text == "do"
                                                    ? "do {\n" + body + "} while (" + test + ");\n"
                                                    : "while (" + test + ") {\n" + body + "}\n"));
  }

  std::string masked_loop(const Node& node) {
    const std::string running = new_name("running");
    const std::string start = copy_masks(running);
    levels_.push_back({&node, running});
    const std::string condition = row_.condition(node[1], mask());
    const std::string test = each_row(fmt::format("{} &= {};\n", mask(), condition));
    const std::string end = if_any(running, "break;\n", "!");
    const bool skips =
        any_node(node[2], [](const Node& inner) { return inner.text == "continue"; });
    const std::string pass = skips ? new_name("pass") : "";
    std::string body = skips ? copy_masks(pass) : "";
    body += within({&node, pass, true}, node[2]);
    body += statements(node[3]);
    levels_.pop_back();
    return start + "for (;;) {\n" + (node.text == "do" ? end + body + test : test + end + body) +
           "}\n";
  }

  std::string inlined(const Node& node) {
    const std::string name = new_name("call");
    if (!shapes_.is_divergent(node)) {
      return "{\n" + within({&node, "", false, name}, node[0]) + "}\n" + name + ":;\n";
    }
    const std::string start = copy_masks(name);
    return "{\n" + start + within({&node, name}, node[0]) + "}\n";
  }

  std::string jump(const Node& node) {
    const Kind left = node.text == "return" ? Kind::inlined : Kind::loop;
    const auto target = std::find_if(levels_.rbegin(), levels_.rend(), [&](const Level& level) {
      return level.statement->kind == left && level.is_pass == (node.text == "continue");
    });
    if (target->masks.empty()) {
      return node.text == "break" ? "break;\n" : "goto " + target->end_label + ";\n";
    }
    const std::string leaving = row_.named("ot_int", mask());
    std::string lines;
    std::for_each(levels_.rbegin(), target + 1, [&](const Level& level) {
      if (!level.masks.empty()) lines += fmt::format("{}[ot_row] &= ~{};\n", level.masks, leaving);
    });
    return each_row(lines);
  }

  const Program& program_;
  const Shapes& shapes_;
  RowCode row_;
  /// For what all lanes share.
  Printer first_;
  std::vector<Level> levels_;
  int names_ = 0;
};

}  // namespace

std::string lockstep_code(const Program& program, const Node& body, const Shapes& shapes) {
  return LockstepWriter(program, shapes).statement(body);
}

}  // namespace ocltune::syntax
