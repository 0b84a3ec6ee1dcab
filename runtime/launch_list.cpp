#include "ocltune/runtime/launch_list.hpp"

#include <algorithm>
#include <map>

#include "ocltune/runtime/buffer_uses.hpp"
#include "ocltune/runtime/images.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_listed = 250'000;

struct TooMany {};

/// No list gives the verified result.
class NotListable : public Error {
 public:
  using Error::Error;
};

bool is_scratch(const Plan& plan, const std::string& name) {
  return std::ranges::any_of(plan.buffers, [&](const PlanBuffer& buffer) {
    return buffer.name == name && buffer.scratch;
  });
}

/// A list can only say to repeat the same launches while a flag is set.
void require_plain_loop(const Step& loop) {
  bool varies = loop.passes || !loop.swaps.empty();
  for_each_step(loop.body, "", [&](const Step& step, const std::string&) {
    varies = varies || !step.swaps.empty();
    for (const Expression& expression : expressions_of(step)) {
      varies = varies || std::ranges::count(expression.names(), loop.variable) > 0;
    }
  });
  if (varies) {
    throw NotListable("the passes of the loop on '" + loop.while_flag + "' are counted or differ");
  }
}

void require_plain_steps(std::span<const Step> steps, const Scope& scope) {
  std::set<std::string> flags;
  for_each_chosen_step(steps, scope, [&](const Step& step) {
    if (step.is_read()) throw NotListable("a number is read back from '" + step.read + "'");
    if (!step.while_flag.empty()) {
      require_plain_loop(step);
      if (!flags.insert(step.while_flag).second) {
        throw NotListable("two loops run while '" + step.while_flag + "' is set");
      }
    }
    for_each_chosen_step(step.body, scope, [](const Step& inner) {
      if (inner.while_flag.empty()) return;
      throw NotListable("the loop on '" + inner.while_flag + "' is inside another");
    });
  });
}

void require_plain_launch(const Launch& launch) {
  const auto refusal = [&](const char* what) {
    return NotListable("the kernel '" + launch.step.kernel + "' takes " + what);
  };
  if (std::ranges::count(launch.offset, 0) != std::ssize(launch.offset)) {
    throw refusal("a global offset");
  }
  for (const Argument& argument : launch.step.args) {
    if (argument.is_sub_buffer()) throw refusal("a sub-buffer");
    if (argument.kind == Argument::Kind::sampler) throw refusal("a sampler");
  }
}

/// A list may prepare scratch buffers, but must leave the application's own alone. Without a build,
/// a step is taken to write each output that it uses, and each input that has no content yet.
void require_plain_setup(const Plan& plan, const Scope& scope, const NeededSetup& needed) {
  std::set<std::string> has_content;
  for (std::size_t position = 0; position < plan.setup.size(); ++position) {
    const std::set<std::string> used = buffers_used({&plan.setup[position], 1}, scope);
    const bool is_listed = std::ranges::count(needed.positions, position) > 0;
    for (const PlanBuffer& buffer : plan.buffers) {
      if (buffer.scratch || !used.contains(buffer.name)) continue;
      const bool is_new = has_content.insert(buffer.name).second;
      if (is_listed ? buffer.output || (is_new && buffer.fill.kind == Fill::Kind::none)
                    : plan.tuned_setup.contains(position) && needed.buffers.contains(buffer.name)) {
        throw NotListable("the setup prepares '" + buffer.name + "'");
      }
    }
  }
}

void require_no_fills(const Plan& plan, const Scope& scope, std::set<std::string> used) {
  for_each_chosen_step(plan.launches, scope,
                       [&](const Step& step) { used.erase(step.while_flag); });
  for (const PlanBuffer& buffer : plan.buffers) {
    if (!buffer.scratch || buffer.fill.kind == Fill::Kind::none || !used.contains(buffer.name) ||
        (buffer.scratch_is_implied && has_sample_data(buffer, scope))) {
      continue;
    }
    throw NotListable("the scratch buffer '" + buffer.name + "' is filled before each run");
  }
}

/// Whether a buffer starts with no content, and has the size of another.
bool may_stand_in(const Plan& plan, const Scope& scope, const std::string& name,
                  const std::string& other) {
  if (!plan.describes_buffers || buffers_used(plan.setup, scope).contains(name)) return false;
  const auto one = std::ranges::find(plan.buffers, name, &PlanBuffer::name);
  const auto two = std::ranges::find(plan.buffers, other, &PlanBuffer::name);
  return one != plan.buffers.end() && two != plan.buffers.end() &&
         one->fill.kind == Fill::Kind::none && one->type.lanes == two->type.lanes &&
         region_of(*one, scope) == region_of(*two, scope);
}

/// Where swaps would leave content under the wrong name, the buffers start the other way round.
/// After the launches only the application's own must be in place, but after the setup all must.
void end_in_place(UnrolledSteps& unrolled, const Plan& plan, const Scope& scope,
                  const std::set<std::string>& used, bool is_setup) {
  std::map<std::string, std::string> name_of_holder;
  std::string misplaced;
  bool may_rename = true;
  for (const std::string& name : used) {
    const std::string& holder = unrolled.final_names.resolve(name);
    name_of_holder[holder] = name;
    if (holder == name) continue;
    may_rename = may_rename && may_stand_in(plan, scope, name, holder);
    if (is_setup || !is_scratch(plan, name)) misplaced = "'" + name + "' in '" + holder + "'";
  }
  if (misplaced.empty()) return;
  if (!may_rename) throw NotListable("its swaps leave the content of " + misplaced);
  name_of_holder[""] = "";
  for (Launch& launch : unrolled.launches) {
    for (BoundArgument& argument : launch.args)
      argument.buffer = name_of_holder.at(argument.buffer);
  }
  for (std::string& flag : unrolled.repeat_while) flag = name_of_holder.at(flag);
}

void append(LaunchList& list, std::span<const Step> steps, const Plan& plan, const Scope& scope,
            bool is_setup) {
  require_plain_steps(steps, scope);
  std::optional<UnrolledSteps> unrolled = unroll(steps, scope, most_listed);
  if (!unrolled) throw NotListable("its loops make too many passes to list");
  end_in_place(*unrolled, plan, scope, buffers_used(steps, scope), is_setup);
  for (std::size_t index = 0; index < unrolled->launches.size(); ++index) {
    require_plain_launch(unrolled->launches[index]);
    list.launches.push_back(std::move(unrolled->launches[index]));
    list.repeat_while.push_back(std::move(unrolled->repeat_while[index]));
  }
}

}  // namespace

std::optional<UnrolledSteps> unroll(std::span<const Step> steps, Scope scope, std::size_t limit) {
  UnrolledSteps unrolled;
  std::vector<std::string> flags = {""};
  std::size_t count = 0;
  const auto spend = [&] {
    if (++count > limit) throw TooMany();
  };
  const auto add = [&](const Launch& launch) {
    spend();
    unrolled.launches.push_back(launch);
    unrolled.repeat_while.push_back(flags.back());
  };
  const auto leave_loop = [&](const std::string&) {
    flags.pop_back();
    return false;
  };
  try {
    unrolled.final_names =
        walk_steps(steps, scope,
                   {.launch = add,
                    .clear = [&](const std::string& flag) { flags.push_back(flag); },
                    .is_set = leave_loop,
                    .pass = [&](const Step&) { spend(); }});
  } catch (const TooMany&) {
    return std::nullopt;
  }
  return unrolled;
}

LaunchList list_launches(const Plan& plan, const Scope& scope) {
  const NeededSetup needed = needed_setup(
      plan, scope, [&](std::size_t, const std::string& name) { return is_scratch(plan, name); });
  LaunchList list;
  try {
    require_plain_setup(plan, scope, needed);
    require_no_fills(plan, scope, needed.buffers);
    for (const std::size_t position : needed.positions) {
      append(list, {&plan.setup[position], 1}, plan, scope, true);
    }
    append(list, plan.launches, plan, scope, false);
    for (const Launch& launch : list.launches) {
      if (plan.generated && launch.step.kernel.ends_with(GeneratedSource::kernel_suffix)) {
        throw NotListable("the kernel '" + launch.step.kernel + "' is in a generated source");
      }
    }
  } catch (const NotListable& reason) {
    return {.needs_enqueue = reason.what()};
  }
  return list;
}

}  // namespace ocltune
