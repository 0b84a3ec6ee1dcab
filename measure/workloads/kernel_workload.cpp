#include <algorithm>

#include "ocltune/measure/workloads/buffer_set.hpp"
#include "ocltune/measure/workloads/exchange_folder.hpp"
#include "ocltune/measure/workloads/fills.hpp"
#include "ocltune/measure/workloads/host_reference.hpp"
#include "ocltune/measure/workloads/step_runner.hpp"
#include "ocltune/measure/workloads/workloads.hpp"
#include "ocltune/problem/outputs/patterns.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

class KernelWorkload : public Workload {
 public:
  KernelWorkload(const WorkloadContext& context, ReferenceFunction host_reference)
      : context_(context),
        host_reference_(std::move(host_reference)),
        plan_(context.problem.plan),
        description_(parse_kernel_description(context.problem.description, plan_.launches)) {}

  void build(const Config& config) override {
    candidate_.emplace(plan_.launches, full_scope(plan_.space, context_.constants, config),
                       context_);
  }

  void prepare() override {
    const Scope scope = full_scope(plan_.space, context_.constants, context_.default_config);
    const bool runs_default =
        context_.needs_reference && !host_reference_ && description_.default_is_reference();
    if (runs_default &&
        broken_constraint(plan_.space, context_.constants, context_.default_config)) {
      throw SizesSkipped("the constraints exclude the default, which is the reference");
    }
    if (candidate_) candidate_->check_struct_sizes();
    buffers_.emplace(description_, scope, context_);
    if (context_.needs_reference) make_expected(scope);
  }

  void poison() override {
    buffers_->fit(candidate_->scope());
    buffers_->poison();
  }

  Measurement run() override {
    buffers_->fit(candidate_->scope());
    buffers_->restore();
    return candidate_->run(buffers_->all());
  }

  void check_memory() override { buffers_->check_memory(); }

  std::vector<Output> outputs() override {
    std::vector<Output> all;
    for (const auto& [name, expected] : expected_) {
      KernelBuffer& holder = buffers_->at(candidate_->final_names().resolve(name));
      all.push_back(output(buffers_->at(name), holder.read(), candidate_->scope()));
    }
    return all;
  }

  double overhead_ms() override {
    const Stopwatch stopwatch;
    for (auto& [name, buffer] : buffers_->all()) {
      if (buffer.initial()) buffer.reset();
      if (buffer.spec().output) buffer.read();
    }
    return stopwatch.elapsed_ms();
  }

 private:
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
    HostArrays host(context_.sizes);
    if (host_reference_) {
      for (auto& [name, buffer] : buffers_->all()) {
        host.add(name, buffer.spec().type.scalar, buffer.read());
      }
      at_place("reference", [&] { host_reference_(host); });
    } else if (!description_.reference_command.empty()) {
      at_place("reference",
               [&] { folder.emplace(description_.reference_command, buffers_->all(), context_); });
    } else if (!description_.reference.empty() || description_.default_is_reference()) {
      reference.emplace(description_.reference.empty() ? plan_.launches : description_.reference,
                        scope, context_);
      reference->run(buffers_->all());
      check_memory();
    }
    for (auto& [name, buffer] : buffers_->all()) {
      const BufferSpec& spec = buffer.spec();
      if (!spec.output) continue;
      const std::size_t compared = compared_bytes(buffer, scope);
      if (spec.expect.kind == Fill::Kind::formula) {
        expected_[name] = at_place("buffers." + name + ".expect", [&] {
          return formula_elements(spec.expect.formula, spec.type, buffer.bytes(), context_.sizes);
        });
      } else if (spec.has_expect()) {
        if (context_.sizes != plan_.sizes) {
          throw SizesSkipped(spec.expect.file + " holds the result for the tuned sizes only");
        }
        expected_[name] =
            file_elements(spec.expect.file, spec, {buffer.bytes(), compared}, context_);
      } else if (host_reference_) {
        expected_[name] = std::move(host.bytes(name, spec.type.scalar));
      } else if (folder) {
        expected_[name] = folder->take(buffer, compared);
      } else {
        expected_[name] = buffers_->at(reference->final_names().resolve(name)).read();
      }
      if (compared > 0 && !has_finite_value(output(buffer, {}, scope))) {
        throw Error("the reference leaves all of '" + name +
                    "' unwritten or NaN, which proves nothing; "
                    "check its arguments, and give the buffer a 'fill' if the kernel adds to it");
      }
    }
  }

  WorkloadContext context_;
  ReferenceFunction host_reference_;
  const Plan& plan_;
  KernelDescription description_;
  std::optional<BufferSet> buffers_;
  std::map<std::string, std::string> expected_;
  std::optional<StepRunner> candidate_;
};

}  // namespace

WorkloadType host_reference(std::string name, ReferenceFunction function) {
  return {std::move(name), [function = std::move(function)](const WorkloadContext& context) {
            return std::make_unique<KernelWorkload>(context, function);
          }};
}

WorkloadType kernel_workload() { return host_reference(kernel_workload_name, nullptr); }

}  // namespace ocltune
