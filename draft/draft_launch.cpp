#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "ocltune/draft/kernel_facts.hpp"
#include "ocltune/problem/source/source_scan.hpp"

namespace ocltune {
namespace {

class LaunchDrafter {
 public:
  LaunchDrafter(KernelFacts& facts, Extents& extents, Draft& draft)
      : facts_(facts),
        body_(facts.body),
        extents_(extents),
        draft_(draft),
        dimensions_(body_.dimensions()) {}

  void run() {
    given_sizes_ = facts_.sizes;
    std::ranges::copy(facts_.size_macros, std::back_inserter(given_sizes_));
    for (std::size_t axis = 0; axis < dimensions_; ++axis) find_extent(axis);
    for (std::size_t axis = 0; axis < dimensions_; ++axis) add_axis(axis);
    for (const auto& [name, value] : facts_.tunables) add_tunable(name, value);
    if (!group_names_.empty()) {
      draft_.constraints.push_back(
          {"", json_string(product_text(draft_.local) + " <= device.max_work_group_size")});
    }
  }

 private:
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
      const auto is_scaled = [&](const Tokens& id) {
        return std::ranges::count(body_.multipliers(id), name) > 0;
      };
      return std::ranges::none_of(body_.global_ids(axis), is_scaled) &&
             std::ranges::count(facts_.axes, Extents::Product{name}) == 0;
    };
    const auto best = std::ranges::max_element(given_sizes_, {}, [&](const std::string& name) {
      return std::pair(is_free(name), suits(name));
    });
    if (best != given_sizes_.end() && (dimensions_ > 1 || is_free(*best))) return *best;
    std::string name = dimensions_ == 1 ? "n" : std::array{"cols", "rows", "depth"}[axis];
    if (std::ranges::count(facts_.sizes, name) == 0) facts_.sizes.push_back(name);
    return name;
  }

  void find_extent(std::size_t axis) {
    std::optional<Extents::Product> limit;
    for (const Tokens& id : body_.global_ids(axis)) {
      limit = limit ? limit : extents_.checked_limit(id);
    }
    facts_.is_checked.push_back(limit.has_value());
    facts_.axes.push_back(limit.value_or(Extents::Product{}));
  }

  /// How many elements a work-item takes, as in `first = get_global_id(0) * ITEMS`.
  std::string items_each(const std::string& size) const {
    for (const Tokens& id : body_.global_ids(0)) {
      for (const std::string& factor : body_.multipliers(id)) {
        if (facts_.tunables.contains(factor)) return factor;
        const std::string text = as_expression({&factor, 1}, facts_.constants).value_or("");
        if (integer_literal(text) && body_.is_limit(size)) return text;
      }
    }
    return "";
  }

  void add_axis(std::size_t axis) {
    std::string each;
    if (!facts_.is_checked[axis]) {
      const std::string size = size_for(axis);
      facts_.axes[axis] = {size};
      each = dimensions_ == 1 ? items_each(size) : "";
      facts_.is_checked[axis] = !each.empty() && body_.is_limit(size);
      draft_.global_comment =
          guess_mark + (each.empty() ? "one work-item for each element."
                                     : "each work-item takes " + each + " elements.");
    }
    if (each.empty()) {
      for (const Tokens& id : body_.global_ids(axis)) extents_.assume(id, facts_.axes[axis]);
    }
    const std::string extent = product_text(facts_.axes[axis]);
    const std::string group = group_for(axis);
    draft_.local.push_back(group);
    if (facts_.is_checked[axis]) {
      const std::string items =
          each.empty() ? extent : fmt::format("ceil_div({}, {})", extent, each);
      draft_.global.push_back(fmt::format("round_up({}, {})", items, group));
      return;
    }
    draft_.global.push_back(each.empty() ? extent : extent + " // " + each);
    const std::string step = each.empty() ? group : product_text({group, each});
    draft_.constraints.push_back(
        {"",
         json_string(fmt::format("{} % {} == 0", extent,
                                 step.find(' ') == std::string::npos ? step : "(" + step + ")")),
         "No bounds check was found, so no work-item may lie outside the data."});
  }

  /// What the source says or implies that the work-group's size is.
  std::optional<std::string> stated_group(std::size_t axis) const {
    Symbols symbols = facts_.constants;
    for (const auto& [name, value] : facts_.tunables) symbols[name] = name;
    if (facts_.signature.required_group[axis] > 0) {
      const auto calls = body_.calls("reqd_work_group_size");
      const auto stated = calls.empty() || calls[0].size() < 3
                              ? std::nullopt
                              : as_expression(calls[0][axis], symbols);
      return stated.value_or(std::to_string(facts_.signature.required_group[axis]));
    }
    for (const std::string& size : given_sizes_) symbols.erase(size);
    if (body_.mentions(id_call("get_local_id", axis))) {
      for (const std::string& factor : body_.multipliers(id_call("get_group_id", axis))) {
        if (auto size = as_expression({&factor, 1}, symbols)) return size;
      }
      const std::vector<Tokens> array = body_.local_array();
      if (array.size() == dimensions_ && !array[dimensions_ - 1 - axis].empty()) {
        // What follows the first token is a halo, or padding.
        if (auto size = as_expression({array[dimensions_ - 1 - axis].data(), 1}, symbols)) {
          return size;
        }
      }
    }
    for (const auto& [name, value] : facts_.tunables) {
      if (name_holds(name, {"block_size", "group_size", "local_size", "wg_size"}) &&
          (dimensions_ == 1 ||
           name_holds(name.substr(name.size() - 2), {std::array{"_x", "_y", "_z"}[axis]}))) {
        return name;
      }
    }
    return std::nullopt;
  }

  std::string group_for(std::size_t axis) {
    std::string group = stated_group(axis).value_or("");
    if (group.empty()) {
      group = dimensions_ == 1 ? "GROUP" : std::array{"GROUP_X", "GROUP_Y", "GROUP_Z"}[axis];
      // The source would get it as a macro.
      while (std::ranges::any_of(facts_.definitions, [&](const Definition& definition) {
        return definition.name == group || std::ranges::count(definition.tokens, group) > 0;
      })) {
        group = "WORK_" + group;
      }
      facts_.tunables[group] = std::array{64, 8, 4}[dimensions_ - 1];
    }
    for (const std::string& name : identifiers(group)) {
      if (facts_.tunables.contains(name)) group_names_.insert(name);
    }
    if (group_names_.empty() && axis + 1 == dimensions_) {
      draft_.parameters.push_back(
          {"", "", "The source fixes the work-group's size. To tune it, make it a macro."});
    }
    return group;
  }

  bool has_result_for_each_group() const {
    return std::ranges::any_of(facts_.signature.arguments, [&](const DeclaredArgument& argument) {
      const Access access = body_.access(argument.name);
      return access.writes && std::ranges::any_of(access.indices, [&](const Tokens& index) {
               const Tokens group = id_call("get_group_id", 0);
               return index == group || (index.size() == 1 && body_.first_value(index[0]) == group);
             });
    });
  }

  void add_tunable(const std::string& name, std::int64_t given) {
    if ((name == "block_size_y" || name == "block_size_z") && !group_names_.contains(name) &&
        dimensions_ < (name.ends_with('y') ? 2 : 3)) {
      draft_.defines.push_back({name, "1", "The launch has no such axis."});
      return;
    }
    std::set<std::int64_t> values = {given};
    std::string comment;
    const bool is_undefined = std::ranges::count(facts_.definitions, name, &Definition::name) == 0;
    if (!group_names_.contains(name)) {
      const bool is_switch = given == 0 || (given == 1 && !body_.mentions({name}));
      values.merge(is_switch ? std::set<std::int64_t>{0, 1}
                             : std::set<std::int64_t>{(given + 3) / 4, (given + 1) / 2, 2 * given,
                                                      4 * given});
      comment = (is_undefined ? undefined_macro_comment(name)
                              : guess_mark + name +
                                    " has an #ifndef default, so it may be meant for tuning.") +
                " Remove it if it changes the result.";
    } else if (has_result_for_each_group()) {
      comment =
          "Each work-group writes a result, so other sizes would give other outputs. To tune it, "
          "make that buffer \"scratch\", and add the launch that combines it.";
    } else {
      for (std::int64_t size = dimensions_ == 1 ? 8 : 1; size <= (dimensions_ == 1 ? 1024 : 128);
           size *= 2) {
        values.insert(size);
      }
      comment = dimensions_ == 1 ? "The work-group's size." : "";
    }
    draft_.parameters.push_back({name, fmt::format("[{}]", fmt::join(values, ", ")), comment});
    draft_.defaults.push_back({name, std::to_string(given)});
  }

  KernelFacts& facts_;
  const KernelBody& body_;
  Extents& extents_;
  Draft& draft_;
  std::size_t dimensions_;
  /// Those that the source names.
  std::vector<std::string> given_sizes_;
  std::set<std::string> group_names_;
};

}  // namespace

void draft_launch(KernelFacts& facts, Extents& extents, Draft& draft) {
  LaunchDrafter(facts, extents, draft).run();
}

}  // namespace ocltune
