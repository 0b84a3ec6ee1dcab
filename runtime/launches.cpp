#include "ocltune/runtime/launches.hpp"

#include <algorithm>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// About how many passes a survey makes of a loop, with those of the loops in it.
constexpr std::size_t surveyed_passes = 4096;
constexpr std::size_t surveyed_outer_passes = 8;

class Walk {
 public:
  Walk(Scope& scope, const LaunchVisitor& visitor)
      : scope_(scope), visitor_(visitor), is_survey_(!visitor.clear && !visitor.pass) {}

  void steps(std::span<const Step> steps, std::size_t allowed_passes) {
    for (const Step& step : steps) {
      if (uses_unread(step) || (step.when && !step.when->evaluate(scope_).truth())) continue;
      if (step.is_loop()) {
        loop(step, allowed_passes);
      } else if (step.is_read()) {
        read(step);
      } else {
        const Launch bound = at_place(step.kernel, [&] { return bind(step); });
        if (std::ranges::count(bound.global, 0) == 0) visitor_.launch(bound);
      }
    }
  }

  const BufferNames& names() const { return names_; }

 private:
  bool uses_unread(const Step& step) {
    if (unread_.empty()) return false;
    const bool uses = std::ranges::any_of(expressions_of(step), [&](const Expression& expression) {
      return std::ranges::find_first_of(expression.names(), unread_) != expression.names().end();
    });
    if (uses && step.is_read()) unread_.insert(step.variable);
    return uses;
  }

  void read(const Step& step) {
    if (!visitor_.read) {
      unread_.insert(step.variable);
      return;
    }
    const std::size_t index = step.index ? evaluate_count(*step.index, scope_) : 0;
    scope_[step.variable] = visitor_.read(names_.resolve(step.read), index);
  }

  void loop(const Step& step, std::size_t allowed_passes) {
    const Value values = step.passes ? step.passes->evaluate(scope_) : Value();
    if (step.passes && !values.is_list()) {
      throw Error("a loop's 'in' needs a list, but " + in_quotes(step.passes->text()) + " gives " +
                  values.text() + "; use range()");
    }
    const std::size_t all = step.passes ? values.list().size() : SIZE_MAX;
    std::size_t made = all;
    if (is_survey_) {
      const bool is_outer = std::ranges::any_of(step.body, &Step::is_loop);
      made = std::min({all, allowed_passes, is_outer ? surveyed_outer_passes : all,
                       step.while_flag.empty() ? all : 1});
    }
    for (std::size_t count = 0; count < made; ++count) {
      const std::size_t pass = made == all || count == 0 ? count : count * (all - 1) / (made - 1);
      if (!step.variable.empty()) scope_[step.variable] = step.passes ? values.list()[pass] : pass;
      if (visitor_.pass) visitor_.pass(step);
      const std::string flag = names_.resolve(step.while_flag);
      if (!flag.empty() && visitor_.clear) visitor_.clear(flag);
      steps(step.body, std::max<std::size_t>(allowed_passes / made, 1));
      for (const auto& [first, second] : step.swaps) names_.swap(first, second);
      if (!flag.empty() && !(visitor_.is_set && visitor_.is_set(flag))) return;
    }
  }

  BoundArgument bind(const Argument& argument) const {
    BoundArgument bound{argument};
    if (argument.kind == Argument::Kind::buffer) {
      bound.buffer = names_.resolve(argument.name);
      if (argument.is_sub_buffer()) bound.offset = evaluate_count(argument.values[0], scope_);
      if (argument.values.size() > 1) bound.count = evaluate_count(argument.values[1], scope_);
    } else if (argument.kind == Argument::Kind::local) {
      // OpenCL refuses an empty block, which a variant that uses none would ask for.
      bound.local_bytes = std::max<std::size_t>(1, evaluate_count(argument.values.front(), scope_));
    } else if (argument.kind == Argument::Kind::value) {
      for (const Expression& lane : argument.values) {
        bound.value += encode(argument.type.scalar, lane.evaluate(scope_));
      }
      if (!argument.is_words()) bound.value.resize(argument.type.bytes());
    }
    return bound;
  }

  std::vector<std::size_t> counts(const std::vector<Expression>& expressions) const {
    std::vector<std::size_t> all;
    all.reserve(expressions.size());
    for (const Expression& each : expressions) all.push_back(evaluate_count(each, scope_));
    return all;
  }

  Launch bind(const Step& step) const {
    std::vector<BoundArgument> args;
    args.reserve(step.args.size());
    for (const Argument& argument : step.args) args.push_back(bind(argument));
    std::vector<std::size_t> local = counts(step.local);
    // Zeros let a parameter stand for the driver's own choice.
    if (std::ranges::count(local, 0) == std::ssize(local)) local.clear();
    return {step, std::move(args), counts(step.global), std::move(local), counts(step.offset)};
  }

  Scope& scope_;
  const LaunchVisitor& visitor_;
  bool is_survey_;
  BufferNames names_;
  /// The variables that only a device could give values.
  std::set<std::string> unread_;
};

}  // namespace

const std::string& BufferNames::resolve(const std::string& name) const {
  const auto found = swapped_.find(name);
  return found == swapped_.end() ? name : found->second;
}

void BufferNames::swap(const std::string& first, const std::string& second) {
  std::swap(swapped_.try_emplace(first, first).first->second,
            swapped_.try_emplace(second, second).first->second);
}

BufferNames walk_launches(const std::vector<Step>& steps, Scope scope,
                          const LaunchVisitor& visitor) {
  return walk_steps(steps, scope, visitor);
}

BufferNames walk_steps(std::span<const Step> steps, Scope& scope, const LaunchVisitor& visitor) {
  Walk walk(scope, visitor);
  walk.steps(steps, surveyed_passes);
  return walk.names();
}

void for_each_step(const std::vector<Step>& steps, const std::string& place,
                   const std::function<void(const Step&, const std::string&)>& visit) {
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const std::string inner = place + "[" + std::to_string(index) + "]";
    visit(steps[index], inner);
    for_each_step(steps[index].body, inner + ".launches", visit);
  }
}

std::vector<Expression> expressions_of(const Step& step) {
  std::vector<Expression> all = step.global;
  all.insert(all.end(), step.local.begin(), step.local.end());
  all.insert(all.end(), step.offset.begin(), step.offset.end());
  for (const Argument& argument : step.args) {
    all.insert(all.end(), argument.values.begin(), argument.values.end());
  }
  if (step.when) all.push_back(*step.when);
  if (step.passes) all.push_back(*step.passes);
  if (step.index) all.push_back(*step.index);
  return all;
}

std::size_t evaluate_count(const Expression& expression, const Scope& scope) {
  const Value value = expression.evaluate(scope);
  if (value.is_integer() && value.integer() >= 0) return static_cast<std::size_t>(value.integer());
  const std::string quoted = "'" + expression.text() + "'";
  const std::int64_t count = at_place(quoted, [&] { return value.integer(); });
  if (count < 0) throw Error(quoted + " gives " + value.text() + ", but cannot be negative");
  return static_cast<std::size_t>(count);
}

std::optional<std::string> launch_obstacle(const std::vector<std::size_t>& global,
                                           const std::vector<std::size_t>& local,
                                           std::size_t local_bytes, const DeviceInfo& device) {
  using std::to_string;
  double work_items = 1;
  for (std::size_t axis = 0; axis < local.size(); ++axis) {
    if (local[axis] == 0 || global[axis] % local[axis] != 0) {
      return "the global size " + to_string(global[axis]) + " is no multiple of the local size " +
             to_string(local[axis]) + "; use round_up()";
    }
    work_items *= static_cast<double>(local[axis]);
  }
  if (const std::size_t limit = device.limit("max_work_group_size");
      work_items > static_cast<double>(limit)) {
    return "the work-group is larger than the device's limit of " + to_string(limit);
  }
  const auto extents = device.properties.find("device.max_work_item_sizes");
  for (std::size_t axis = 0; extents != device.properties.end() && axis < local.size(); ++axis) {
    if (const Value& limit = extents->second.list().at(axis); limit < Value(local[axis])) {
      return "the local size " + to_string(local[axis]) + " is above the device's limit of " +
             limit.text() + " in that dimension";
    }
  }
  if (const std::size_t limit = device.limit("local_mem_size"); local_bytes > limit) {
    return "it needs " + to_string(local_bytes) + " bytes of local memory; the device has " +
           to_string(limit);
  }
  return std::nullopt;
}

}  // namespace ocltune
