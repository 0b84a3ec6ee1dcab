#include "ocltune/draft/init/kernel_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "ocltune/draft/rewrite/simplify.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune {
namespace {

using namespace syntax;
using Kind = Node::Kind;

/// No index is this involved, and a generator of random numbers would grow without end.
constexpr std::size_t max_terms = 16;
constexpr std::size_t max_degree = 6;

/// The names of what is no size begin with "$".
std::string position(const std::string& query, std::size_t axis) {
  return fmt::format("${}{}", query, axis);
}

bool leaves(const Node& block) {
  return block.children.empty() || block.children.back().kind == Kind::jump;
}

}  // namespace

KernelModel::KernelModel(Program program, const Function& kernel,
                         const std::map<int, std::string>& names)
    : program_(std::move(program)),
      body_(with_calls_inlined(program_, kernel.body)),
      parameters_(kernel.parameters.begin(), kernel.parameters.end()),
      names_(names),
      axes_(1) {
  separate_counters(program_, body_);
  find_reached(program_, body_, [&](const Node& node) {
    if (is_built_in(program_, node, BuiltIn::asks_position) && node[0].number < 3) {
      axes_.resize(std::max<std::size_t>(axes_.size(), node[0].number + 1));
    }
    const bool declares = node.kind == Kind::declaration && !node.children.empty();
    const int variable = declares ? node.variable : (is_update(node) ? node[0].variable : -1);
    if (variable < 0) return false;
    // A value that used a later variable could lead round in a circle.
    const auto is_unset = [&](const Node& used) {
      return used.kind == Kind::variable && private_root(program_, used) >= 0 &&
             used.type.kind != Type::Kind::array && !parameters_.contains(used.variable) &&
             !first_values_.contains(used.variable);
    };
    const bool is_first = (declares || node.text == "=") && !parameters_.contains(variable) &&
                          !any_node(node.children.back(), is_unset) &&
                          first_values_.try_emplace(variable, &node.children.back()).second;
    if (!is_first) changing_.insert(variable);
    return false;
  });
  find_groups();
  find_limits(body_, 1);
  find_axis_limits();
}

bool KernelModel::is_size(const Polynomial& polynomial) {
  return !polynomial.has_name([](const std::string& name) { return name.starts_with('$'); });
}

const Node* KernelModel::first_value(const Node& variable) const {
  const auto found = first_values_.find(variable.variable);
  return found == first_values_.end() ? nullptr : found->second;
}

KernelModel::Maybe KernelModel::operation(const Node& node) const {
  std::vector<Polynomial> operands;
  for (const Node& child : node.children) {
    const Maybe operand = value(child);
    if (!operand) return std::nullopt;
    operands.push_back(*operand);
  }
  const std::string& name = node.text;
  if (operands.size() == 1 && name == "-") return operands[0] * -1;
  if (operands.size() == 3 && name == "mad24") return operands[0] * operands[1] + operands[2];
  if (operands.size() != 2) return std::nullopt;
  const Polynomial& left = operands[0];
  const Polynomial& right = operands[1];
  if (name == "+" || name == "-") return name == "+" ? left + right : left - right;
  if (name == "*" || name == "mul24") return left * right;
  const std::int64_t bits = right.number().value_or(-1);
  if (name == "<<" && bits >= 0 && bits < 32) return left * (std::int64_t{1} << bits);
  if (name == "/" && right == 1) return left;
  if (!is_size(left) || !is_size(right) || (name != "/" && name != ">>")) return std::nullopt;
  return Polynomial::name(
      fmt::format("({} {} {})", left.operand(), name == "/" ? "//" : name, right.operand()));
}

KernelModel::Maybe KernelModel::value(const Node& node) const {
  if (!node.type.is_integer()) return std::nullopt;
  if (node.has_number) return node.number;
  if (node.kind == Kind::symbol) return Polynomial::name(node.text);
  if (node.kind == Kind::cast) return value(node[0]);
  if (is_built_in(program_, node, BuiltIn::asks_position)) {
    return Polynomial::name(position(node.text, node[0].number));
  }
  if (node.kind == Kind::variable) {
    if (names_.contains(node.variable)) return Polynomial::name(names_.at(node.variable));
    const auto [known, is_new] =
        values_.try_emplace(node.variable, Polynomial::name(position("variable", node.variable)));
    const Node* first = is_new && !changing_.contains(node.variable) ? first_value(node) : nullptr;
    if (const Maybe found = first != nullptr ? value(*first) : std::nullopt) known->second = found;
    return known->second;
  }
  Maybe result = operation(node);
  const auto is_long = [](const auto& term) { return term.first.size() > max_degree; };
  if (!result || result->terms().size() > max_terms ||
      std::ranges::any_of(result->terms(), is_long)) {
    return std::nullopt;
  }
  // The group's index times its size, plus the index within it, is the global index.
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Polynomial scale = result->factor_of(position("get_local_id", axis));
    const Polynomial local = Polynomial::name(position("get_local_id", axis));
    const Polynomial group = Polynomial::name(position("get_group_id", axis));
    const Polynomial asked = Polynomial::name(position("get_local_size", axis));
    for (const Polynomial& size : {asked, axes_[axis].group.value_or(asked)}) {
      if (result->factor_of(position("get_group_id", axis)) != scale * size) continue;
      result = *result +
               scale * (Polynomial::name(position("get_global_id", axis)) - group * size - local);
    }
  }
  return result;
}

void KernelModel::find_groups() {
  const auto is_argument = [&](const std::string& name) {
    return std::ranges::any_of(names_, [&](const auto& entry) { return entry.second == name; });
  };
  const auto offer = [&](std::size_t axis, const Polynomial& size) {
    if (!axes_[axis].group && is_size(size) && !size.has_name(is_argument) &&
        size.number().value_or(2) > 1) {
      axes_[axis].group = size;
    }
  };
  std::set<std::size_t> has_local_id;
  for_each_node(body_, [&](const Node& node) {
    if (node.text == "get_local_id") has_local_id.insert(node[0].number);
    const Maybe sum = node.kind == Kind::binary && node.text == "+" ? value(node) : std::nullopt;
    for (std::size_t axis = 0; sum && axis < axes_.size(); ++axis) {
      if (sum->factor_of(position("get_local_id", axis)) != 1) continue;
      offer(axis, sum->factor_of(position("get_group_id", axis)));
    }
  });
  for_each_node(body_, [&](const Node& node) {
    if (node.kind != Kind::declaration) return;
    const Variable& array = program_.variables[node.variable];
    if (array.space != AddressSpace::in_local || array.extents.size() != axes_.size()) return;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      const Maybe extent = value(array.extents[axes_.size() - 1 - axis]);
      const std::int64_t number = array.extents[axes_.size() - 1 - axis].number;
      if (!has_local_id.contains(axis)) continue;
      // What is added to the size is a halo, or padding.
      if (extent && !extent->number() && extent->terms().rbegin()->first.size() == 1) {
        offer(axis, Polynomial::name(extent->terms().rbegin()->first[0]));
      } else if (number <= (axes_.size() == 1 ? 1024 : 40)) {
        offer(axis, static_cast<std::int64_t>(std::bit_floor(static_cast<std::size_t>(number))));
      }
    }
  });
  values_.clear();
}

void KernelModel::add_limits(const Node& condition, bool holds, const Node* loop) {
  const Node& test = without_casts(condition);
  if (test.text == "!") return add_limits(test[0], !holds, loop);
  if (test.text == (holds ? "&&" : "||")) {
    add_limits(test[0], holds, loop);
    return add_limits(test[1], holds, loop);
  }
  const std::string& name = test.text;
  if (name != "<" && name != ">" && name != "<=" && name != ">=") return;
  const bool is_left_less = name.starts_with('<') == holds;
  const Node& less = without_casts(test[is_left_less ? 0 : 1]);
  const Maybe small = value(less);
  const Maybe large = value(test[is_left_less ? 1 : 0]);
  if (!small || !large || is_size(*small) || !is_size(*large)) return;
  const Polynomial limit = *large + (name.ends_with('=') == holds ? 1 : 0);
  limits_.push_back({*small, limit});
  // A loop that starts at a work-item's first element, and takes it through its share, checks the
  // id.
  const Node* first = loop != nullptr ? first_value(less) : nullptr;
  const Maybe start = first != nullptr ? value(*first) : std::nullopt;
  const auto strides = [&](const Node& node) {
    const Maybe step = value(node);
    return step && step->factor_of(position("get_global_size", 0)) != 0;
  };
  if (start && !is_size(*start) &&
      (start->factor_of(position("get_global_id", 0)) != 1 || any_node(*loop, strides))) {
    limits_.push_back({*start, limit});
  }
}

void KernelModel::find_limits(const Node& statement, const Polynomial& passes) {
  if (statement.is_expression()) return;
  if (statement.kind == Kind::branch) add_limits(statement[0], !leaves(statement[1]), nullptr);
  Polynomial inner = passes;
  if (statement.kind == Kind::loop) {
    const std::size_t known = limits_.size();
    add_limits(statement[1], true, &statement);
    const std::vector<Node>& steps = statement[3].children;
    const Maybe step = !steps.empty() && steps[0].text == "+=" ? value(steps[0][1]) : std::nullopt;
    if (limits_.size() == known + 1) {
      const Polynomial& limit = limits_.back().limit;
      inner = inner *
              (step && is_size(*step)
                   ? Polynomial::name(fmt::format("ceil_div({}, {})", limit.text(), step->text()))
                   : limit);
    }
    passes_.push_back(inner);
  }
  for (const Node& child : statement.children) find_limits(child, inner);
}

void KernelModel::find_axis_limits() {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    AxisUse& use = axes_[axis];
    const std::string id = position("get_global_id", axis);
    const auto is_id = [](const std::string& name) { return name.starts_with("$get_"); };
    for (const auto& [checked, limit] : limits_) {
      const Polynomial each = checked.factor_of(id);
      if (each == 0 || !is_size(each) || each.number().value_or(1) < 1 ||
          checked.with(id, 0).has_name(is_id)) {
        continue;
      }
      // A check of the id itself is the surest, and a small number marks a special case.
      const bool is_better = !use.limit || (use.limit->number() && !limit.number());
      if (!is_better || limit.number().value_or(64) < 64) continue;
      use.limit = limit;
      use.each = each;
    }
    for_each_node(body_, [&](const Node& node) {
      const Maybe index = node.kind == Kind::subscript ? value(node[1]) : std::nullopt;
      index.value_or(0).factor_of(id).has_name([&](const std::string& name) {
        use.strides.insert(name);
        return false;
      });
    });
  }
}

bool KernelModel::is_limit(const std::string& name) const {
  return std::ranges::any_of(limits_, [&](const Limit& one) {
    return one.limit.has_name(
        [&](const std::string& own) { return own == name || own.starts_with("(" + name + " "); });
  });
}

KernelModel::Maybe KernelModel::largest_of(const Polynomial& polynomial) const {
  for (const auto& [checked, limit] : limits_) {
    if (checked == polynomial && !limit.number()) return limit - 1;
  }
  Polynomial result;
  for (const auto& [product, coefficient] : polynomial.terms()) {
    Polynomial term = coefficient;
    for (const std::string& name : product) {
      Maybe most = Polynomial::name(name);
      const auto checked = std::ranges::find(limits_, *most, &Limit::value);
      if (name.starts_with('$')) {
        // An index that is subtracted is taken to start at zero.
        most = coefficient < 0            ? Maybe(0)
               : largest_.contains(name)  ? Maybe(largest_.at(name))
               : checked != limits_.end() ? Maybe(checked->limit - 1)
                                          : std::nullopt;
      }
      if (!most) return std::nullopt;
      term = term * *most;
    }
    result = result + term;
  }
  return result;
}

KernelModel::Maybe KernelModel::largest(const Node& node) const {
  const Maybe whole = value(node);
  if (Maybe most = whole ? largest_of(*whole) : std::nullopt) return most;
  if (node.kind == Kind::cast) return largest(node[0]);
  if (node.kind == Kind::variable && !changing_.contains(node.variable)) {
    const Node* first = first_value(node);
    const auto [known, is_new] = largest_values_.try_emplace(node.variable);
    if (is_new && first != nullptr) known->second = largest(*first);
    return known->second;
  }
  if (node.text == "clamp") return largest(node[2]);
  if (node.children.size() != 2 || node.kind == Kind::subscript) return std::nullopt;
  const Maybe left = largest(node[0]);
  const Maybe right = largest(node[1]);
  if (node.text == "min" || node.text == "&") return right ? right : left;
  if (node.text == "%" && right) return *right - 1;
  if (!left || !right) return std::nullopt;
  if (node.text == "+") return *left + *right;
  if (node.text == "max") return left->number() ? right : left;
  return node.text == "*" ? Maybe(*left * *right) : std::nullopt;
}

std::map<int, Access> KernelModel::accesses(const std::vector<Polynomial>& range,
                                            const std::vector<Polynomial>& group) {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Polynomial groups =
        Polynomial::name(fmt::format("ceil_div({}, {})", range[axis].text(), group[axis].text()));
    largest_.insert({{position("get_global_id", axis), range[axis] - 1},
                     {position("get_global_size", axis), range[axis]},
                     {position("get_local_id", axis), group[axis] - 1},
                     {position("get_local_size", axis), group[axis]},
                     {position("get_group_id", axis), groups - 1},
                     {position("get_num_groups", axis), groups}});
  }
  std::map<int, Access> found;
  walk(body_, false, found);
  found.erase(-1);
  return found;
}

}  // namespace ocltune
