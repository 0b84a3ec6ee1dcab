#include "ocltune/runtime/prepared_plan.hpp"

#include <algorithm>
#include <utility>

#include "ocltune/runtime/buffer_uses.hpp"
#include "ocltune/runtime/status_error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_unrolled = 8192;

/// False where the driver does not say.
bool is_read_only(cl_kernel kernel, cl_uint index) {
  const auto info = [&]<typename Answer>(cl_kernel_arg_info name, Answer answer) {
    clGetKernelArgInfo(kernel, index, name, sizeof answer, &answer, nullptr);
    return answer;
  };
  return (info(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_bitfield{}) & CL_KERNEL_ARG_TYPE_CONST) != 0 ||
         info(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_uint{}) == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
         info(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_uint{}) == CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

bool depends_on_data(const Plan& plan, const Scope& scope) {
  bool depends = false;
  for_each_chosen_step(plan.launches, scope, [&](const Step& step) {
    depends = depends || step.is_read() || !step.while_flag.empty();
  });
  return depends;
}

}  // namespace

cl_ulong local_bytes_of(cl_kernel kernel, cl_device_id device) {
  return query_info<cl_ulong>("clGetKernelWorkGroupInfo", clGetKernelWorkGroupInfo, kernel, device,
                              CL_KERNEL_LOCAL_MEM_SIZE);
}

PreparedPlan::PreparedPlan(std::shared_ptr<const BoundPlan> plan, cl_command_queue queue,
                           std::span<const PassedBuffer> passed, ProgramCache& programs,
                           RunHooks hooks)
    : plan_(std::move(plan)),
      programs_(programs),
      hooks_(std::move(hooks)),
      queue_(retained(queue)),
      context_(queue_info<cl_context>(queue, CL_QUEUE_CONTEXT)),
      device_(queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE)),
      is_out_of_order_((queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) &
                        CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0),
      memory_(*plan_, context_, [this] { return this->queue(); }),
      runner_(plan_->plan(), context_, *this) {
  for (const PassedBuffer& buffer : passed) is_passed_.push_back(buffer.memory != nullptr);
  memory_.bind(passed);
  const std::set<std::string> needed = choose_setup();
  for (const std::string& name : needed) require_makeable(name);

  const std::vector<Step>& launches = plan_->plan().launches;
  const Scope& scope = plan_->scope();
  walk_launches(launches, scope, {[&](const Launch& launch) { kernel(launch.step); }});
  if (!depends_on_data(plan_->plan(), scope)) unrolled_ = unroll(launches, scope, most_unrolled);
  ends_with_launch_ = unrolled_ && !unrolled_->launches.empty() && !is_out_of_order_ &&
                      std::ranges::none_of(needed, [&](const std::string& name) {
                        return unrolled_->final_names.resolve(name) != name;
                      });

  std::set<std::string> in_setup;
  for (const SetupStep& setup : setup_) in_setup.merge(buffers_used({&setup.step, 1}, scope));
  repeats_setup_ = std::ranges::any_of(in_setup, [&](const std::string& name) {
    return memory_.is_passed(name) || memory_.spec(name).is_writable();
  });
  std::set<std::string> changed;
  for (const SetupStep& setup : setup_) changed.merge(written_by(setup.step));
  for (const std::string& name : needed) {
    if (memory_.is_passed(name)) continue;
    memory_.allocate(name, hooks_.allocate);
    const bool changes =
        memory_.spec(name).is_writable() || (repeats_setup_ && changed.contains(name));
    (changes ? filled_each_time_ : filled_once_).push_back(name);
  }
}

std::set<std::string> PreparedPlan::written_by(const Step& setup_step) {
  const std::span steps(&setup_step, 1);
  Scope scope = plan_->scope();
  // Only a launch that is known to happen is known to have a kernel in this build.
  std::set<const Step*> launched;
  bool follows_a_read = false;
  for (const Step& earlier : plan_->plan().setup) {
    if (&earlier == &setup_step) break;
    follows_a_read = follows_a_read || earlier.is_read();
  }
  if (!follows_a_read) {
    walk_steps(steps, scope, {[&](const Launch& launch) { launched.insert(&launch.step); }});
  }
  std::set<std::string> written;
  for_each_chosen_step(steps, plan_->scope(), [&](const Step& step) {
    for (const auto& pair : step.swaps) written.insert(pair.begin(), pair.end());
    if (!step.while_flag.empty()) written.insert(step.while_flag);
    for (cl_uint index = 0; index < step.args.size(); ++index) {
      if (step.args[index].kind != Argument::Kind::buffer) continue;
      if (launched.contains(&step) && is_read_only(kernel(step), index)) continue;
      written.insert(step.args[index].name);
    }
  });
  return written;
}

/// An application cannot know the layout that a tuned step gives an input in place.
bool PreparedPlan::is_rearranged(std::size_t position, const std::string& name) const {
  const PlanBuffer& spec = memory_.spec(name);
  return plan_->plan().tuned_setup.contains(position) && !spec.is_writable() &&
         spec.fill.kind != Fill::Kind::none;
}

/// Returns the buffers that a run uses.
std::set<std::string> PreparedPlan::choose_setup() {
  const Plan& plan = plan_->plan();
  NeededSetup needed =
      needed_setup(plan, plan_->scope(), [&](std::size_t position, const std::string& name) {
        return (!memory_.is_passed(name) || is_rearranged(position, name)) &&
               written_by(plan.setup[position]).contains(name);
      });
  std::set<std::string> rearranged;
  for (const std::size_t position : needed.positions) {
    SetupStep& setup = setup_.emplace_back(SetupStep{plan.setup[position]});
    for (const std::string& name : written_by(setup.step)) {
      if (!memory_.is_passed(name) || rearranged.contains(name)) continue;
      setup.copied.push_back(name);
      if (is_rearranged(position, name)) {
        rearranged.insert(name);
      } else {
        setup.dropped.push_back(name);
      }
    }
  }
  return std::move(needed.buffers);
}

void PreparedPlan::require_makeable(const std::string& name) const {
  if (memory_.is_passed(name)) return;
  const PlanBuffer& spec = memory_.spec(name);
  std::string reason;
  if (!plan_->plan().describes_buffers) {
    reason =
        "a plan of version 1 does not say how to make it, so pass it, or tune and export again";
  } else if (spec.output) {
    reason = "it is an output, so pass it";
  } else if (!has_sample_data(spec, plan_->scope())) {
    return;
  } else if (buffers_used(plan_->plan().launches, plan_->scope()).contains(name)) {
    reason = "the problem has only sample data for it, so pass yours";
  } else {
    reason = "pass it, or the buffers that the setup makes from it";
  }
  throw StatusError(OCLTUNE_BAD_ARGUMENT,
                    "the buffer " + in_quotes(name) + " is missing; " + reason);
}

bool PreparedPlan::suits(const BoundPlan& plan, cl_command_queue queue,
                         std::span<const PassedBuffer> passed) const {
  return &plan == plan_.get() && queue == queue_.get() &&
         std::ranges::equal(passed, is_passed_, {},
                            [](const PassedBuffer& buffer) { return buffer.memory != nullptr; });
}

void PreparedPlan::run(std::span<const PassedBuffer> passed, cl_event* done) {
  memory_.bind(passed);
  if (!has_run_) {
    for (const std::string& name : filled_once_) memory_.fill(name, false);
  }
  for (const std::string& name : filled_each_time_) memory_.fill(name, true);
  if (!setup_.empty() && (!has_run_ || repeats_setup_)) run_setup();
  has_run_ = true;

  if (unrolled_) {
    for (const Launch& launch : unrolled_->launches) {
      if (ends_with_launch_ && &launch == &unrolled_->launches.back()) launch_event_ = done;
      runner_.launch(launch);
    }
    if (ends_with_launch_) return;
    memory_.undo_swaps(unrolled_->final_names, true);
  } else {
    Scope scope = plan_->scope();
    memory_.undo_swaps(runner_.run(plan_->plan().launches, scope), true);
  }
  if (done != nullptr || is_out_of_order_) {
    check_call("clEnqueueBarrierWithWaitList",
               clEnqueueBarrierWithWaitList(queue_.get(), 0, nullptr, done));
  }
}

void PreparedPlan::run_setup() {
  Scope scope = plan_->scope();
  for (const SetupStep& setup : setup_) {
    for (const std::string& name : setup.copied) memory_.use_copy(name);
    memory_.undo_swaps(runner_.run({&setup.step, 1}, scope), false);
    for (const std::string& name : setup.dropped) memory_.use_original(name);
  }
}

cl_kernel PreparedPlan::kernel(const Step& step) {
  Owned<cl_kernel>& handle = kernels_[&step].handle;
  if (!handle) {
    handle = programs_.create_kernel(context_, device_, plan_->source(),
                                     run_options(plan_->plan(), step, plan_->scope()), step.kernel);
  }
  return handle.get();
}

cl_command_queue PreparedPlan::queue() {
  if (is_out_of_order_) {
    check_call("clEnqueueBarrierWithWaitList",
               clEnqueueBarrierWithWaitList(queue_.get(), 0, nullptr, nullptr));
  }
  return queue_.get();
}

void PreparedPlan::enqueue(cl_kernel kernel, const Launch& launch) {
  // PoCL aborts on too much local memory, so this cannot be left to the driver.
  if (!std::exchange(kernels_[&launch.step].has_run, true)) {
    const cl_ulong local_bytes = local_bytes_of(kernel, device_);
    if (const auto obstacle =
            launch_obstacle(launch.global, launch.local, local_bytes, plan_->device())) {
      throw Error("kernel '" + launch.step.kernel + "': " + *obstacle);
    }
  }
  if (hooks_.before_launch) launch_event_ = hooks_.before_launch(kernel);
  const auto or_null = [](const std::vector<std::size_t>& sizes) {
    return sizes.empty() ? nullptr : sizes.data();
  };
  const cl_int code =
      clEnqueueNDRangeKernel(queue(), kernel, static_cast<cl_uint>(launch.global.size()),
                             or_null(launch.offset), launch.global.data(), or_null(launch.local), 0,
                             nullptr, std::exchange(launch_event_, nullptr));
  if (code == CL_SUCCESS) return;
  throw Error("kernel '" + launch.step.kernel +
              "': " + describe_call("clEnqueueNDRangeKernel", code));
}

}  // namespace ocltune
