#include <algorithm>
#include <list>
#include <set>

#include "ocltune/clblast.h"
#include "ocltune/kernels/clblast/clblast_problem.hpp"
#include "ocltune/kernels/clblast/library.hpp"
#include "ocltune/kernels/clblast/product.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::blas {
namespace {

/// CLBlast keeps every program that it has built, until it is told to drop them all.
constexpr std::size_t most_programs_kept = 256;

const Routine& routine_of(const Problem& problem) {
  const Routine* routine = find_routine(problem.plan.name);
  if (routine == nullptr) throw Error("CLBlast has no problem " + in_quotes(problem.plan.name));
  return *routine;
}

int precision_of(const Problem& problem) {
  return static_cast<int>(size_in(problem.plan.sizes, "precision"));
}

std::vector<Call> calls_for(const Routine& routine, const WorkloadContext& context) {
  const Problem& problem = context.problem;
  Call call = routine.timed_call(context.sizes);
  if (context.sizes == problem.plan.sizes) return {call};
  std::vector<Call> calls = every_form(call);
  if (problem.description != checks_siblings) return calls;
  for (const Function sibling : routine.siblings) {
    Call other = calls.back();
    other.function = sibling;
    if (sibling == Function::syrk) other.n = other.m;
    calls.push_back(other);
  }
  return calls;
}

/// A quick call that launches the same kernels. Square operands have a transpose of their own.
Call shrunk(Call call, std::size_t period) {
  for (std::size_t* size : {&call.m, &call.n, &call.k}) {
    *size = std::min(*size, (*size == call.k ? period : 2 * period) + *size % period);
  }
  return call;
}

class ClblastWorkload : public Workload {
 public:
  explicit ClblastWorkload(const WorkloadContext& context)
      : routine_(routine_of(context.problem)),
        session_(*context.session),
        precision_(precision_of(context.problem)),
        seed_(context.seed),
        sizes_(context.sizes),
        calls_(calls_for(routine_, context)) {
    if (context.problem.source != OCLTUNE_CLBLAST_SOURCE) {
      throw Error(
          "this worker has loaded another version of CLBlast; install the same one on every host");
    }
  }

  void build(const Config& config) override {
    // An override holds for the process, as do the programs.
    static std::map<Config, std::set<Scope>> built;
    if (built.size() >= most_programs_kept && !built.contains(config)) {
      release_programs();
      built.clear();
    }
    apply(config);
    // A smaller call might fall below the threshold, and launch the other kernel.
    const std::size_t threshold = routine_.has_threshold ? size_in(config, threshold_name) : 0;
    may_shrink_ = threshold == 0 || threshold == endless_threshold || !session_.info().is_cpu();
    is_warm_ = built[config].contains(sizes_);
    if (is_warm_) return;
    session_.announce(Stage::build);
    for (const Call& call : calls_) compile(call.function, precision_, session_.queue()());
    // A CPU driver compiles again at a kernel's first launch, which is no part of a run. On a GPU,
    // a launch now would disturb the worker that is being timed.
    if (session_.info().is_cpu()) warm_up();
    built[config].insert(sizes_);
  }

  void prepare() override {
    for (const Call& call : calls_) products_.emplace_back(session_, call, precision_, seed_);
  }

  void poison() override {
    for (Product& product : products_) product.restore();
  }

  Measurement run() override {
    session_.announce(Stage::run);
    if (!is_warm_) warm_up();
    Measurement measurement;
    for (Product& product : products_) {
      const double time_ms = product.run_ms();
      measurement.launches.push_back({product.call().text(), time_ms});
      measurement.time_ms += time_ms;
    }
    return measurement;
  }

  void check_memory() override {
    for (const Product& product : products_) product.check_memory();
  }

  std::vector<Output> outputs() override {
    std::vector<Output> outputs;
    for (Product& product : products_) {
      outputs.push_back(product.output(products_.size() == 1 ? "C" : product.call().text()));
    }
    return outputs;
  }

  double overhead_ms() override { return products_.front().transfers_ms(); }
  std::optional<double> host_baseline_ms() override { return products_.front().host_ms(); }

 private:
  void apply(const Config& config) {
    override_parameters(routine_, session_.queue().getInfo<CL_QUEUE_DEVICE>()(), precision_,
                        config);
  }

  void warm_up() {
    std::list<Product>& samples = samples_[may_shrink_];
    if (samples.empty()) {
      for (const Call& call : calls_) {
        samples.emplace_back(session_, may_shrink_ ? shrunk(call, routine_.period) : call,
                             precision_, seed_);
      }
    }
    for (Product& sample : samples) sample.run_ms();
    is_warm_ = true;
  }

  const Routine& routine_;
  Session& session_;
  int precision_;
  std::uint64_t seed_;
  Scope sizes_;
  std::vector<Call> calls_;
  std::list<Product> products_;
  /// For warming up, by whether they are shrunk.
  std::map<bool, std::list<Product>> samples_;
  bool may_shrink_ = true;
  bool is_warm_ = false;
};

Scope shipped_parameters(const Problem& problem, const Device& device) {
  if (precision_of(problem) == 64 && !device.info.has_extension("cl_khr_fp64")) {
    throw Error(device.info.name + " has no double precision; use --size precision=32");
  }
  Scope properties;
  for (const auto& [name, value] :
       current_parameters(routine_of(problem), device.id, precision_of(problem))) {
    properties[shipped_property(name)] = value;
  }
  return properties;
}

}  // namespace
}  // namespace ocltune::blas

namespace ocltune {

WorkloadType clblast_workload() {
  return {"clblast",
          [](const WorkloadContext& context) {
            return std::make_unique<blas::ClblastWorkload>(context);
          },
          blas::shipped_parameters, &clblast_deployment};
}

}  // namespace ocltune
