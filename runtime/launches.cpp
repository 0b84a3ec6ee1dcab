#include "ocltune/runtime/launches.hpp"

#include <algorithm>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

class Walk {
 public:
  Walk(Scope scope, const LaunchVisitor& visitor) : scope_(std::move(scope)), visitor_(visitor) {}

  void steps(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      if (step.when && !step.when->evaluate(scope_).truth()) continue;
      if (step.is_loop()) {
        loop(step);
        continue;
      }
      const Launch bound = at_place(step.kernel, [&] { return bind(step); });
      if (std::ranges::count(bound.global, 0) == 0) visitor_.launch(bound);
    }
  }

  const BufferNames& names() const { return names_; }

 private:
  void loop(const Step& step) {
    const Value passes = step.passes ? step.passes->evaluate(scope_) : Value();
    if (step.passes && !passes.is_list()) {
      throw Error("a loop's 'in' needs a list, but " + in_quotes(step.passes->text()) + " gives " +
                  passes.text() + "; use range()");
    }
    for (std::size_t pass = 0; !step.passes || pass < passes.list().size(); ++pass) {
      if (!step.variable.empty()) scope_[step.variable] = step.passes ? passes.list()[pass] : pass;
      const std::string flag = names_.resolve(step.while_flag);
      if (!flag.empty() && visitor_.clear) visitor_.clear(flag);
      steps(step.body);
      for (const auto& [first, second] : step.swaps) names_.swap(first, second);
      if (!flag.empty() && !(visitor_.is_set && visitor_.is_set(flag))) return;
    }
  }

  BoundArgument bind(const Argument& argument) const {
    BoundArgument bound{argument};
    if (argument.kind == Argument::Kind::buffer) {
      bound.buffer = names_.resolve(argument.name);
    } else if (argument.kind == Argument::Kind::local) {
      // OpenCL refuses an empty block, which a variant that uses none would ask for.
      bound.local_bytes = std::max<std::size_t>(1, evaluate_count(argument.values.front(), scope_));
    } else if (argument.kind == Argument::Kind::value) {
      for (const Expression& lane : argument.values) {
        bound.value += encode(argument.type.scalar, lane.evaluate(scope_));
      }
      bound.value.resize(argument.type.bytes());
    }
    return bound;
  }

  Launch bind(const Step& step) const {
    Launch launch{step};
    for (const Argument& argument : step.args) launch.args.push_back(bind(argument));
    for (const Expression& size : step.global) {
      launch.global.push_back(evaluate_count(size, scope_));
    }
    for (const Expression& size : step.local) launch.local.push_back(evaluate_count(size, scope_));
    return launch;
  }

  Scope scope_;
  const LaunchVisitor& visitor_;
  BufferNames names_;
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
  Walk walk(std::move(scope), visitor);
  walk.steps(steps);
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
  for (const Argument& argument : step.args) {
    all.insert(all.end(), argument.values.begin(), argument.values.end());
  }
  if (step.when) all.push_back(*step.when);
  if (step.passes) all.push_back(*step.passes);
  return all;
}

std::size_t evaluate_count(const Expression& expression, const Scope& scope) {
  const Value value = expression.evaluate(scope);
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
