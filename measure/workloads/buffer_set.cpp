#include "ocltune/measure/workloads/buffer_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ocltune/measure/workloads/exchange_folder.hpp"
#include "ocltune/measure/workloads/fills.hpp"
#include "ocltune/measure/workloads/step_runner.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/runtime/checks/poison.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Refuses before any time or memory goes into the fills. One buffer's limit is checked later.
void require_room(const std::vector<BufferSpec>& specs, const Scope& scope,
                  const DeviceInfo& device) {
  double total = 0;
  for (const BufferSpec& spec : specs) {
    const std::size_t count =
        at_place("buffers." + spec.name, [&] { return evaluate_count(spec.count, scope); });
    const double bytes = static_cast<double>(count) * static_cast<double>(spec.type.bytes());
    if (bytes > static_cast<double>(device.limit("max_mem_alloc_size"))) return;
    total += bytes;
  }
  if (const std::size_t room = device.limit("global_mem_size"); total > static_cast<double>(room)) {
    throw Error(
        fmt::format("buffers: together they are too large: they need {:.0f} bytes, and {} has {}; "
                    "use a smaller size",
                    total, device.name, room));
  }
}

}  // namespace

BufferSet::BufferSet(const KernelDescription& description, const Scope& scope,
                     const WorkloadContext& context, GivenFill given)
    : description_(description),
      context_(context),
      given_fill_(std::move(given)),
      tuned_(tuned_names(context.problem.plan)),
      setup_follows_parameters_(!context.problem.plan.tuned_setup.empty()),
      fitted_scope_(scope) {
  // An `expect` is the result for one set of inputs only.
  if (std::ranges::any_of(description.buffers, &BufferSpec::has_expect)) context_.seed = 0;
  require_room(description.buffers, scope, context.session->info());
  for (const BufferSpec& spec : description.buffers) allocate(spec, scope);
  if (!given_fill_) fill_by_commands();
  run_setup(description.setup, scope);
}

std::string_view BufferSet::fill_of(const std::string& name) const {
  const auto overwritten = before_setup_.find(name);
  return (overwritten != before_setup_.end() ? overwritten->second : buffers_.at(name).initial())
      .value()
      .view();
}

void BufferSet::fit(const Scope& scope) {
  if (scope == fitted_scope_) return;
  fitted_scope_.clear();
  const auto is_tuned = [&](const Expression& value) {
    return std::ranges::find_first_of(value.names(), tuned_) != value.names().end();
  };
  for (const BufferSpec& spec : description_.buffers) {
    if (!spec.scratch) continue;
    const auto found = buffers_.find(spec.name);
    if (found != buffers_.end()) {
      const bool same_size = found->second.extent() == KernelBuffer::extent_of(spec, scope);
      if (same_size && std::ranges::none_of(spec.fill.values, is_tuned)) continue;
      found->second.check_guards();
    }
    before_setup_.erase(spec.name);
    setup_is_due_ = true;
    allocate(spec, scope);
  }
  if (setup_follows_parameters_ || setup_is_due_) run_setup(description_.setup, scope);
  fitted_scope_ = scope;
}

void BufferSet::restore(std::size_t poison_turn) {
  for (auto& [name, buffer] : buffers_) {
    buffer.storage().vary_guards(poison_turn);
    buffer.storage().choose_poison(
        poison_turn_for(buffer.spec(), context_.problem.plan.buffers, poison_turn));
    if (buffer.spec().is_writable()) buffer.reset();
  }
}

void BufferSet::mend_stray_writes() {
  for (auto& [name, buffer] : buffers_) {
    buffer.storage().write_guards();
    buffer.reset();
  }
}

BufferSet::Contents BufferSet::changed_fills(const Change& change) const {
  Contents changed;
  for (const auto& [name, buffer] : buffers_) {
    if (!buffer.initial() || buffer.bytes() == 0) continue;
    if (std::optional<std::string> content = change(buffer)) changed[name] = std::move(content);
  }
  return changed;
}

void BufferSet::exchange_fills(Contents& contents) {
  for (auto& [name, content] : contents) {
    std::optional<Bytes> former = buffers_.at(name).initial();
    buffers_.at(name).set_initial(std::exchange(content, std::move(former)));
  }
}

void BufferSet::check_memory() {
  for (auto& [name, buffer] : buffers_) {
    buffer.check_guards();
    if (!buffer.spec().is_writable()) buffer.check_unchanged();
  }
}

void BufferSet::allocate(const BufferSpec& spec, const Scope& scope) {
  at_place("buffers." + spec.name, [&] {
    buffers_.erase(spec.name);
    KernelBuffer fresh(*context_.session, spec, scope, context_.seed);
    // A scratch buffer that has no data may follow the parameters.
    const bool has_data =
        spec.fill.kind == Fill::Kind::file || spec.fill.kind == Fill::Kind::command;
    const bool is_fixed = has_data || (spec.fill.kind != Fill::Kind::none && !spec.scratch);
    if (given_fill_ && is_fixed) {
      fresh.set_initial(given_fill_(spec));
    } else if (spec.fill.kind != Fill::Kind::none && spec.fill.kind != Fill::Kind::command) {
      fresh.set_initial(make_fill(spec, fresh.bytes(), scope, context_));
    } else if (spec.is_writable() || spec.fill.kind == Fill::Kind::command) {
      fresh.reset();
    } else {
      fresh.set_initial(std::string(fresh.bytes(), '\0'));
    }
    buffers_.emplace(spec.name, std::move(fresh));
  });
}

/// Buffers that name the same command share one run of it, so that their data match.
void BufferSet::fill_by_commands() {
  std::map<std::vector<std::string>, ExchangeFolder> folders;
  for (const BufferSpec& spec : description_.buffers) {
    if (spec.fill.kind != Fill::Kind::command) continue;
    at_place("buffers." + spec.name + ".fill", [&] {
      const auto folder =
          folders
              .try_emplace(spec.fill.command, spec.fill.command, initial_arrays(buffers_), context_)
              .first;
      KernelBuffer& buffer = buffers_.at(spec.name);
      buffer.set_initial(folder->second.take(buffer, buffer.bytes()));
    });
  }
}

void BufferSet::run_setup(const std::vector<Step>& steps, const Scope& scope) {
  if (steps.empty()) return;
  setup_is_due_ = true;
  for (auto& [name, content] : std::exchange(before_setup_, {})) {
    buffers_.at(name).set_initial(std::move(content));
  }
  std::map<std::string, std::string> before;
  for (auto& [name, buffer] : buffers_) {
    // What the setup leaves unwritten must be what the reference found there.
    buffer.storage().vary_guards(0);
    buffer.storage().choose_poison(0);
    buffer.reset();
    before[name] = buffer.copy();
  }
  StepRunner setup(steps, scope, context_);
  setup.run(buffers_);
  std::map<std::string, std::string> after;
  for (auto& [name, buffer] : buffers_) {
    buffer.check_guards();
    after[name] = buffers_.at(setup.final_names().resolve(name)).copy();
    after[name].resize(buffer.bytes());
  }
  for (auto& [name, buffer] : buffers_) {
    if (after[name] == before[name]) {
      buffer.reset();
    } else {
      before_setup_[name] = buffer.initial();
      buffer.set_initial(std::move(after[name]));
    }
  }
  setup_is_due_ = false;
}

}  // namespace ocltune
