#include <algorithm>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/problem/problem_checks.hpp"
#include "ocltune/tuner/problem/problem_file.hpp"
#include "ocltune/tuner/problem/source_scan.hpp"
#include "ocltune/tuner/workloads/exchange_folder.hpp"
#include "ocltune/tuner/workloads/fills.hpp"
#include "ocltune/tuner/workloads/step_runner.hpp"
#include "ocltune/tuner/workloads/workloads.hpp"

namespace ocltune {
namespace {

/// Whether the setup's launches or kernels name a parameter, as one that packs by tile does.
bool setup_follows_parameters(const Problem& problem, const std::vector<Step>& setup) {
  const std::set<std::string> tuned = tuned_names(problem.plan);
  const std::string code = setup.empty() ? "" : without_comments(problem.source);
  bool follows = false;
  const auto note = [&](const std::vector<std::string>& names) {
    follows = follows || std::ranges::any_of(names, [&](const std::string& name) {
                return tuned.contains(name) || tuned.contains(name.substr(0, name.rfind('_')));
              });
  };
  for_each_step(setup, "", [&](const Step& step, const std::string&) {
    for (const Expression& expression : expressions_of(step)) note(expression.names());
    if (!step.is_loop()) note(identifiers(function_text(code, step.kernel)));
  });
  return follows;
}

class KernelWorkload : public Workload {
 public:
  explicit KernelWorkload(const WorkloadContext& context)
      : context_(context),
        plan_(context.problem.plan),
        description_(parse_kernel_description(context.problem.description, plan_.launches)),
        setup_each_time_(setup_follows_parameters(context.problem, description_.setup)) {}

  void build(const Config& config) override {
    candidate_.emplace(plan_.launches, full_scope(plan_.space, context_.constants, config),
                       context_);
  }

  void prepare() override {
    const Scope scope = full_scope(plan_.space, context_.constants, context_.default_config);
    const bool runs_default = context_.needs_reference && description_.default_is_reference();
    if (runs_default &&
        broken_constraint(plan_.space, context_.constants, context_.default_config)) {
      throw SizesSkipped("the constraints exclude the default, which is the reference");
    }
    for (const BufferSpec& spec : description_.buffers) allocate(spec, scope);
    fill_by_commands();
    run_setup(scope);
    fitted_scope_ = scope;
    if (context_.needs_reference) make_expected(scope);
  }

  void poison() override {
    fit_buffers();
    for (auto& [name, buffer] : buffers_) {
      if (buffer.spec().is_writable() && !buffer.initial()) buffer.reset();
    }
  }

  Measurement run() override {
    fit_buffers();
    for (auto& [name, buffer] : buffers_) {
      if (buffer.spec().is_writable() && buffer.initial()) buffer.reset();
    }
    return candidate_->run(buffers_);
  }

  void check_memory() override {
    for (auto& [name, buffer] : buffers_) {
      buffer.check_guards();
      if (!buffer.spec().is_writable()) buffer.check_unchanged();
    }
  }

  std::vector<Output> outputs() override {
    std::vector<Output> all;
    for (const auto& [name, expected] : expected_) {
      KernelBuffer& holder = buffers_.at(candidate_->final_names().resolve(name));
      all.push_back(output(buffers_.at(name), holder.read(), candidate_->scope()));
    }
    return all;
  }

  double overhead_ms() override {
    const Stopwatch stopwatch;
    for (auto& [name, buffer] : buffers_) {
      if (buffer.initial()) buffer.reset();
      if (buffer.spec().output) buffer.read();
    }
    return stopwatch.elapsed_ms();
  }

 private:
  void allocate(const BufferSpec& spec, const Scope& scope) {
    at_place("buffers." + spec.name, [&] {
      buffers_.erase(spec.name);
      KernelBuffer& buffer =
          buffers_.try_emplace(spec.name, *context_.session, spec, scope, context_.seed)
              .first->second;
      if (spec.fill.kind != Fill::Kind::none && spec.fill.kind != Fill::Kind::command) {
        buffer.set_initial(make_fill(spec, buffer.bytes(), scope, context_));
      } else if (spec.is_writable() || spec.fill.kind == Fill::Kind::command) {
        buffer.reset();
      } else {
        buffer.set_initial(std::string(buffer.bytes(), '\0'));
      }
    });
  }

  /// Buffers that name the same command share one run of it, so that their data match.
  void fill_by_commands() {
    std::map<std::vector<std::string>, ExchangeFolder> folders;
    for (const BufferSpec& spec : description_.buffers) {
      if (spec.fill.kind != Fill::Kind::command) continue;
      at_place("buffers." + spec.name + ".fill", [&] {
        const auto folder =
            folders.try_emplace(spec.fill.command, spec.fill.command, buffers_, context_).first;
        KernelBuffer& buffer = buffers_.at(spec.name);
        buffer.set_initial(folder->second.take(buffer, buffer.bytes()));
      });
    }
  }

  /// What the setup leaves becomes the content that every run starts from.
  void run_setup(const Scope& scope) {
    if (description_.setup.empty()) return;
    std::map<std::string, std::string> before;
    for (auto& [name, buffer] : buffers_) {
      if (setup_each_time_)
        buffer.set_initial(fills_.try_emplace(name, buffer.initial()).first->second);
      before[name] = buffer.read();
    }
    StepRunner setup(description_.setup, scope, context_);
    setup.run(buffers_);
    std::map<std::string, std::string> after;
    for (auto& [name, buffer] : buffers_) {
      buffer.check_guards();
      after[name] = buffers_.at(setup.final_names().resolve(name)).read();
      after[name].resize(buffer.bytes());
    }
    for (auto& [name, buffer] : buffers_) {
      buffer.set_initial(after[name] == before[name] ? buffer.initial() : std::move(after[name]));
    }
  }

  /// Gives the scratch buffers the sizes that the candidate asks for.
  void fit_buffers() {
    const Scope& scope = candidate_->scope();
    if (scope == fitted_scope_) return;
    fitted_scope_.clear();
    bool reallocated = false;
    for (const BufferSpec& spec : description_.buffers) {
      if (!spec.scratch) continue;
      const auto found = buffers_.find(spec.name);
      const bool same =
          found != buffers_.end() && found->second.extent() == KernelBuffer::extent_of(spec, scope);
      const auto is_fixed = [](const Expression& value) { return value.names().empty(); };
      if (same && std::ranges::all_of(spec.fill.values, is_fixed)) continue;
      if (found != buffers_.end()) found->second.check_guards();
      allocate(spec, scope);
      fills_.erase(spec.name);
      reallocated = reallocated || spec.fill.kind == Fill::Kind::command;
    }
    if (reallocated) throw Error("a scratch buffer that a command fills cannot change its size");
    if (setup_each_time_) run_setup(scope);
    fitted_scope_ = scope;
  }

  static std::size_t compared_bytes(const KernelBuffer& buffer, const Scope& scope) {
    const BufferSpec& spec = buffer.spec();
    if (!spec.compare) return buffer.bytes();
    return std::min(buffer.bytes() / spec.type.bytes(), evaluate_count(*spec.compare, scope)) *
           spec.type.bytes();
  }

  Output output(const KernelBuffer& buffer, std::string_view actual, const Scope& scope) const {
    const BufferSpec& spec = buffer.spec();
    const std::string_view expected = expected_.at(spec.name);
    return {spec.name,      spec.type,
            actual,         expected.substr(0, compared_bytes(buffer, scope)),
            spec.tolerance, buffer.poison_element()};
  }

  void make_expected(const Scope& scope) {
    std::optional<ExchangeFolder> folder;
    std::optional<StepRunner> reference;
    if (!description_.reference_command.empty()) {
      at_place("reference",
               [&] { folder.emplace(description_.reference_command, buffers_, context_); });
    } else if (!description_.reference.empty() || description_.default_is_reference()) {
      reference.emplace(description_.reference.empty() ? plan_.launches : description_.reference,
                        scope, context_);
      reference->run(buffers_);
      check_memory();
    }
    for (auto& [name, buffer] : buffers_) {
      const BufferSpec& spec = buffer.spec();
      if (!spec.output) continue;
      const std::size_t compared = compared_bytes(buffer, scope);
      if (!spec.expect.empty()) {
        if (context_.sizes != plan_.sizes)
          throw SizesSkipped(spec.expect + " holds the result for the tuned sizes only");
        expected_[name] = file_elements(spec.expect, spec, {buffer.bytes(), compared}, context_);
      } else if (folder) {
        expected_[name] = folder->take(buffer, compared);
      } else {
        expected_[name] = buffers_.at(reference->final_names().resolve(name)).read();
      }
      if (compared > 0 && proves_nothing(output(buffer, {}, scope))) {
        throw Error("the reference leaves all of '" + name +
                    "' unwritten or NaN, which proves nothing; "
                    "check its arguments, and give the buffer a 'fill' if the kernel adds to it");
      }
    }
  }

  WorkloadContext context_;
  const Plan& plan_;
  KernelDescription description_;
  bool setup_each_time_;
  KernelBuffers buffers_;
  /// The contents before setup, where that runs for each configuration.
  std::map<std::string, std::optional<std::string>> fills_;
  std::map<std::string, std::string> expected_;
  std::optional<StepRunner> candidate_;
  Scope fitted_scope_;
};

}  // namespace

WorkloadType kernel_workload() {
  return {kernel_workload_name,
          [](const WorkloadContext& context) { return std::make_unique<KernelWorkload>(context); }};
}

}  // namespace ocltune
