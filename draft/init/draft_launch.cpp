#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "ocltune/draft/init/kernel_facts.hpp"

namespace ocltune {
namespace {

class LaunchDrafter {
 public:
  LaunchDrafter(KernelFacts& facts, KernelModel& model, Draft& draft)
      : facts_(facts), model_(model), draft_(draft), dimensions_(model.axes().size()) {}

  void run() {
    find_sizes();
    for (const AxisUse& use : model_.axes()) facts_.elements.push_back(use.limit.value_or(0));
    for (std::size_t axis = 0; axis < dimensions_; ++axis) add_axis(axis);
    facts_.accesses = model_.accesses(facts_.range, facts_.group);
    for (const auto& [name, tunable] : facts_.tunables) add_tunable(name, tunable);
    if (group_names_.empty()) {
      draft_.parameters.push_back(
          {"", "", "The source fixes the work-group's size. To tune it, make it a macro."});
    } else {
      draft_.constraints.push_back({"", json_string(fmt::format("{} <= device.max_work_group_size",
                                                                fmt::join(group_texts_, " * ")))});
    }
  }

 private:
  void find_sizes() {
    for (const auto& [parameter, name] : facts_.integers) {
      const auto is_stride = [&own = name](const AxisUse& use) {
        return use.strides.contains(own);
      };
      if (!name_holds(name, {"radius", "halo", "iter", "offset"}) &&
          (is_size_name(name) || model_.is_limit(name) || name_holds(name, {"stride"}) ||
           std::ranges::any_of(model_.axes(), is_stride))) {
        facts_.sizes.push_back(name);
      }
    }
    given_sizes_ = facts_.sizes;
    given_sizes_.insert(given_sizes_.end(), facts_.size_macros.begin(), facts_.size_macros.end());
  }

  /// A size that the kernel takes and that suits the axis, or else a new one.
  std::string size_for(std::size_t axis) {
    const auto suits = [&](const std::string& name) {
      if (dimensions_ == 1) return is_size_name(name);
      if (axis == 0) return name_holds(name, {"col", "width", "nx"}) || name == "w";
      return axis == 1 ? name_holds(name, {"row", "height", "ny"}) || name == "h"
                       : name_holds(name, {"depth", "nz"});
    };
    // In `row * cols + col`, cols is not the number of rows; nor is another axis's size.
    const auto is_free = [&](const std::string& name) {
      return !model_.axes()[axis].strides.contains(name) &&
             std::ranges::count(facts_.elements, Polynomial::name(name)) == 0;
    };
    const auto best = std::ranges::max_element(given_sizes_, {}, [&](const std::string& name) {
      return std::tuple(is_size_name(name), is_free(name), suits(name));
    });
    if (best != given_sizes_.end() && (dimensions_ > 1 || is_free(*best))) return *best;
    std::string name = dimensions_ == 1 ? "n" : std::array{"cols", "rows", "depth"}[axis];
    while (std::ranges::count(given_sizes_, name) > 0 || facts_.tunables.contains(name))
      name += "_items";
    facts_.sizes.push_back(name);
    return name;
  }

  void add_axis(std::size_t axis) {
    const AxisUse& use = model_.axes()[axis];
    if (!use.limit) facts_.elements[axis] = Polynomial::name(size_for(axis));
    const std::string extent = expression_text(facts_, facts_.elements[axis].text(), false);
    const std::string each = expression_text(facts_, use.each.text(), false);
    facts_.group.push_back(group_for(axis));
    const std::string group = facts_.group[axis].text();
    draft_.local.push_back(group);
    group_texts_.push_back(facts_.group[axis].operand());
    const std::string items =
        use.each == 1 ? extent : fmt::format("ceil_div({}, {})", extent, each);
    facts_.range.push_back(use.each == 1 ? facts_.elements[axis] : Polynomial::name(items));
    if (use.each != 1)
      draft_.global_comment = guess_mark + "each work-item takes " + each + " elements.";
    if (use.limit) return draft_.global.push_back(fmt::format("round_up({}, {})", items, group));
    facts_.is_checked = false;
    draft_.global.push_back(extent);
    draft_.global_comment = guess_mark + "one work-item for each element.";
    draft_.constraints.push_back(
        {"", json_string(fmt::format("{} % {} == 0", extent, group_texts_.back())),
         "No bounds check was found, so no work-item may lie outside the data."});
  }

  /// What the source says or implies that the work-group's size is.
  std::optional<Polynomial> stated_group(std::size_t axis) const {
    if (!facts_.required_group.empty()) return facts_.required_group[axis];
    if (model_.axes()[axis].group) return model_.axes()[axis].group;
    for (const auto& [name, tunable] : facts_.tunables) {
      if (name_holds(name, {"block_size", "group_size", "local_size", "wg_size"}) &&
          (dimensions_ == 1 ||
           name_holds(name.substr(name.size() - 2), {std::array{"_x", "_y", "_z"}[axis]}))) {
        return Polynomial::name(name);
      }
    }
    return std::nullopt;
  }

  Polynomial group_for(std::size_t axis) {
    std::optional<Polynomial> group = stated_group(axis);
    if (!group) {
      std::string name =
          dimensions_ == 1 ? "GROUP" : std::array{"GROUP_X", "GROUP_Y", "GROUP_Z"}[axis];
      // The source would get it as a macro.
      while (facts_.names.contains(name)) name.insert(0, "WORK_");
      facts_.tunables[name] = {std::array{64, 8, 4}[dimensions_ - 1]};
      group = Polynomial::name(name);
    }
    group->has_name([&](const std::string& name) {
      if (facts_.tunables.contains(name)) group_names_.insert(name);
      return false;
    });
    return *group;
  }

  bool has_result_for_each_group() const {
    return std::ranges::any_of(facts_.accesses, [&](const auto& entry) {
      return entry.second.is_written_by_group &&
             facts_.program.variables[entry.first].type.space != syntax::AddressSpace::in_local;
    });
  }

  void add_tunable(const std::string& name, const Tunable& tunable) {
    const std::int64_t given = tunable.given;
    if ((name == "block_size_y" || name == "block_size_z") && !group_names_.contains(name) &&
        dimensions_ < (name.ends_with('y') ? 2 : 3)) {
      draft_.defines.push_back({name, "1", "The launch has no such axis."});
      return;
    }
    std::set<std::int64_t> values = tunable.values;
    std::string comment;
    if (!group_names_.contains(name)) {
      if (!is_used(name)) return draft_.defines.push_back({name, std::to_string(given)});
      if (values.empty()) values = {(given + 3) / 4, (given + 1) / 2, 2 * given, 4 * given};
      if (given == 0) values.insert(1);
      comment = guess_mark + tunable.reason + " Remove it if it changes the result.";
    } else if (has_result_for_each_group()) {
      comment =
          "Each work-group writes a result, so other sizes would give other outputs. To tune it, "
          "make that buffer \"scratch\", and add the launch that combines it.";
    } else if (values.empty()) {
      for (std::int64_t size = dimensions_ == 1 ? 8 : 1; size <= (dimensions_ == 1 ? 1024 : 128);
           size *= 2) {
        values.insert(size);
      }
      comment = dimensions_ == 1 ? "The work-group's size." : "";
    }
    values.insert(given);
    draft_.parameters.push_back({name, fmt::format("[{}]", fmt::join(values, ", ")), comment});
    draft_.defaults.push_back({name, std::to_string(given)});
  }

  /// A macro that only the file's other kernels use is no parameter of this one.
  bool is_used(const std::string& name) const {
    const auto has_it = [&](const syntax::Function& function) {
      return syntax::any_node(function.body, [&](const syntax::Node& node) {
        if (node.kind != syntax::Node::Kind::declaration) return node.text == name;
        return std::ranges::any_of(
            facts_.program.variables[node.variable].extents, [&](const auto& extent) {
              return syntax::any_node(extent,
                                      [&](const syntax::Node& part) { return part.text == name; });
            });
      });
    };
    const auto reached = syntax::reached_from(facts_.program, facts_.kernel);
    return std::ranges::any_of(reached, [&](const auto* function) { return has_it(*function); }) ||
           std::ranges::none_of(facts_.program.functions, has_it);
  }

  KernelFacts& facts_;
  KernelModel& model_;
  Draft& draft_;
  std::size_t dimensions_;
  /// Those that the source names.
  std::vector<std::string> given_sizes_;
  std::set<std::string> group_names_;
  std::vector<std::string> group_texts_;
};

}  // namespace

void draft_launch(KernelFacts& facts, KernelModel& model, Draft& draft) {
  LaunchDrafter(facts, model, draft).run();
}

}  // namespace ocltune
