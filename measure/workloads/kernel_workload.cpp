#include <algorithm>
#include <map>
#include <utility>

#include "ocltune/measure/workloads/fault_review.hpp"
#include "ocltune/measure/workloads/proof.hpp"
#include "ocltune/measure/workloads/retyped_buffers.hpp"
#include "ocltune/measure/workloads/verifier.hpp"
#include "ocltune/measure/workloads/workloads.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/problem/output_error.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/checks/patterns.hpp"

namespace ocltune {
namespace {

class KernelWorkload : public Workload {
 public:
  KernelWorkload(const WorkloadContext& context, ReferenceFunction reference, VerifyFunction verify)
      : context_(context),
        reference_function_(std::move(reference)),
        verify_function_(std::move(verify)),
        plan_(context.problem.plan),
        description_(at_sample(
            parse_kernel_description(context.problem.description, plan_.launches), context.sizes)) {
  }

  void build(const Config& config) override {
    config_ = config;
    candidate_.emplace(plan_.launches, full_scope(plan_.space, context_.constants, config),
                       context_);
  }

  std::vector<ProgramText> programs(const Config& config) override {
    return StepRunner::programs(plan_.launches, full_scope(plan_.space, context_.constants, config),
                                context_);
  }

  void prepare() override {
    const bool has_verify = verify_function_ || !description_.verify_command.empty();
    reference_.emplace(description_, context_, reference_function_, has_verify);
    if (context_.needs_reference && reference_->is_default() &&
        broken_constraint(plan_.space, context_.constants, context_.default_config)) {
      throw SizesSkipped("the constraints exclude the default, which is the reference");
    }
    require_stated_types(description_, reference_->scope());
    if (candidate_) candidate_->steps().check_struct_sizes();
    buffers_.emplace(description_, reference_->scope(), context_);
    if (!context_.needs_reference) return;
    make_expected();
    if (has_verify) {
      verifier_.emplace(description_, verify_function_, expected_, *buffers_, context_);
      if (context_.sizes == plan_.sizes && context_.seed == 0) verifier_->require_proof();
      return;
    }
    review_.emplace(expected_, *reference_, *buffers_, context_);
    // A stated check size may be one at which there is nothing to do.
    if (context_.needs_proof && (context_.sizes == plan_.sizes || context_.sizes_are_derived)) {
      require_proof(expected_, *reference_, *buffers_, context_);
      if (error_limit_) require_proof_under(*error_limit_, expected_, reference_->scope());
    }
  }

  bool restarts_each_run() const override { return true; }
  void vary_poison(std::size_t turn) override { poison_turn_ = turn; }
  /// Each run poisons the buffers itself. This does what takes too long for a run's deadline.
  void poison() override { candidate_buffers().fit(scope()); }

  Measurement run() override {
    kept_outputs_.reset();
    return candidate_->run(candidate_buffers(), std::exchange(poison_turn_, 0));
  }

  void run_repeatedly(std::size_t count) override {
    candidate_->run_repeatedly(candidate_buffers(), count);
  }

  void check_memory() override { candidate_buffers().check_memory(); }

  std::vector<Output> outputs() override {
    std::vector<Output> all;
    for (ExpectedOutput& expected : expected_) {
      const auto [bytes, poison] = left_in(expected.name());
      all.push_back(expected.beside(bytes, poison, scope()));
    }
    return all;
  }

  std::vector<Output> whole_outputs() override {
    std::vector<Output> all;
    for (const BufferSpec& spec : description_.buffers) {
      if (spec.output) all.push_back({spec.name, spec.type, left_in(spec.name).first});
    }
    return all;
  }

  std::optional<std::string> find_fault() override {
    if (verifier_) return verifier_->find_fault(candidate_outputs(), config_);
    if (!error_limit_) return has_expected_bytes() ? std::nullopt : Workload::find_fault();
    for (const Output& output : outputs()) {
      if (auto mismatch = find_mismatch_beyond(output, *error_limit_)) return mismatch;
    }
    return std::nullopt;
  }

  std::optional<std::string> review_fault(std::string fault) override {
    if (!review_ || error_limit_) return fault;
    kept_outputs_ = candidate_outputs();
    return review_->review(*kept_outputs_, config_, scope());
  }

  ReferenceFacts reference_facts() const override { return facts_; }

  double overhead_ms() override {
    const Stopwatch stopwatch;
    for (auto& [name, buffer] : candidate_buffers().all()) {
      if (buffer.initial()) buffer.reset();
      if (buffer.spec().output) buffer.read();
    }
    return stopwatch.elapsed_ms();
  }

 private:
  const Scope& scope() const { return candidate_->steps().scope(); }

  /// Null where the candidate keeps each buffer in its stated type.
  RetypedBuffers* retyped() {
    const std::vector<Scalar> types = stored_scalars(description_, scope());
    if (types == stored_scalars(description_, reference_->scope())) return nullptr;
    return &retyped_.try_emplace(types, description_, *buffers_, scope(), context_).first->second;
  }

  BufferSet& candidate_buffers() {
    RetypedBuffers* other = retyped();
    return other != nullptr ? other->buffers() : *buffers_;
  }

  RunOutputs candidate_outputs() {
    RetypedBuffers* other = retyped();
    return other != nullptr ? other->read(*candidate_) : read_outputs(*candidate_, *buffers_);
  }

  /// A CPU's buffers can be compared where they lie, which spares a copy of each exact output.
  bool has_expected_bytes() {
    if (!context_.session->info().is_cpu() || kept_outputs_ || retyped() != nullptr) return false;
    return std::ranges::all_of(expected_, [&](const ExpectedOutput& expected) {
      return expected.spec().compare.form == CompareRule::Form::elements &&
             candidate_->holder(*buffers_, expected.name()).holds(expected.content());
    });
  }

  /// What the candidate left in an output, and the poison that it found there.
  std::pair<std::string_view, std::string_view> left_in(const std::string& name) {
    if (!kept_outputs_ && retyped() != nullptr) kept_outputs_ = candidate_outputs();
    if (kept_outputs_) return {kept_outputs_->at(name).bytes, kept_outputs_->at(name).poison};
    KernelBuffer& holder = candidate_->holder(*buffers_, name);
    return {holder.read(), holder.poison_element()};
  }

  void make_expected() {
    for (auto& [name, content] : reference_->shared_results(*buffers_)) {
      const KernelBuffer& buffer = buffers_->at(name);
      ExpectedOutput& output =
          expected_.emplace_back(buffer, std::move(content), reference_->scope());
      facts_.leaves_unwritten |= count_unwritten(output.beside({}, {}, reference_->scope())) > 0;
    }
    for (const auto& [name, buffer] : buffers_->all()) {
      if (buffer.spec().output) facts_.output_bytes += buffer.bytes();
    }
    facts_.run_ms = reference_->run_ms();
  }

  WorkloadContext context_;
  ReferenceFunction reference_function_;
  VerifyFunction verify_function_;
  const Plan& plan_;
  KernelDescription description_;
  std::optional<double> error_limit_ = error_limit(context_.problem);
  std::optional<Reference> reference_;
  std::optional<BufferSet> buffers_;
  std::map<std::vector<Scalar>, RetypedBuffers> retyped_;
  ExpectedOutputs expected_;
  ReferenceFacts facts_;
  /// A problem that is checked has one of these two.
  std::optional<Verifier> verifier_;
  std::optional<FaultReview> review_;

  Config config_;
  std::optional<FreshRunner> candidate_;
  std::size_t poison_turn_ = 0;
  /// The candidate's outputs, where they were converted, or a review has run the reference since.
  std::optional<RunOutputs> kept_outputs_;
};

}  // namespace

WorkloadType host_verify(std::string name, VerifyFunction verify, ReferenceFunction reference) {
  return {std::move(name), [verify = std::move(verify),
                            reference = std::move(reference)](const WorkloadContext& context) {
            return std::make_unique<KernelWorkload>(context, reference, verify);
          }};
}

WorkloadType host_reference(std::string name, ReferenceFunction function) {
  return host_verify(std::move(name), nullptr, std::move(function));
}

WorkloadType kernel_workload() { return host_verify(kernel_workload_name, nullptr); }

}  // namespace ocltune
