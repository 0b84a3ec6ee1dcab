#include "ocltune/kernels/clblast/deployment.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/kernels/clblast/choices.hpp"
#include "ocltune/kernels/clblast/clblast_problem.hpp"
#include "ocltune/kernels/clblast/deployer.hpp"
#include "ocltune/kernels/clblast/stored_sets.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/store/study.hpp"
#include "ocltune/tuner/tuning/find_winners.hpp"
#include "ocltune/tuner/tuning/sweep/shape_tuning.hpp"

namespace ocltune::blas {
namespace {

constexpr double share_of_budget = 0.2;
constexpr double longest_seconds = 45;
/// Of that time, the copying kernels get this share. Less than `least_copy_seconds` is of no use.
constexpr double copy_share = 0.4;
constexpr double least_copy_seconds = 4;
/// The same for a budget of trials.
constexpr std::size_t least_trials_with_copies = 50;
constexpr std::size_t copy_trials = 40;

constexpr std::size_t most_large_sets = 10;
constexpr std::size_t most_small_sets = 3;
constexpr std::size_t most_choices_checked = 3;
constexpr std::size_t most_shapes_raced = 40;
constexpr double race_ms = 150;
/// A tuned shape is raced unless CLBlast's own sets take longer than this on it.
constexpr double slowest_shape_ms = 1000;

double deployment_seconds(double budget_seconds) {
  return std::min(share_of_budget * budget_seconds, longest_seconds);
}

std::vector<Shape> usual_shapes(const Routine& routine, const DeviceInfo& device) {
  std::vector<Shape> shapes = routine.shapes;
  if (!device.is_cpu()) std::ranges::copy(routine.large_shapes, std::back_inserter(shapes));
  return shapes;
}

/// A sweep of their own, whose bests the store then holds.
void tune_copies(const Routine& copies, const TuneSettings& settings, const BestEntry& latest) {
  TuneSettings own{.pool = settings.pool,
                   .store = settings.store,
                   .budget = {.trials = copy_trials},
                   .seed = settings.seed};
  if (const auto seconds = settings.budget.seconds) {
    own.budget = {.seconds = copy_share * deployment_seconds(*seconds)};
    if (*own.budget.seconds < least_copy_seconds) return;
  }
  if (settings.budget.trials.value_or(least_trials_with_copies) < least_trials_with_copies) return;
  Problem problem = open_problem(copies.name, {{"precision", latest.plan.sizes.at("precision")}});
  if (!latest.device.is_cpu()) problem.shapes = copies.large_shapes;
  if (find_winners(problem, own).end == TuneEnd::interrupted) throw Cancelled();
}

class Deployer {
 public:
  Deployer(const Routine& routine, const Problem& problem, const TuneSettings& settings,
           const BestEntry& latest, const ShapeTimer& timer)
      : routine_(routine),
        timer_(timer),
        problem_(problem),
        pool_settings_(settings.pool),
        store_(settings.store),
        blank_(blank_entry(problem, latest.device)),
        own_shipped_(latest.default_config),
        most_sets_(settings.budget.seconds.value_or(HUGE_VAL) < 60 ? most_small_sets
                                                                   : most_large_sets) {
    blank_.plan.sizes = latest.plan.sizes;
    bests_ = stored_bests_of(routine, store_, blank_);
    pool_settings_.workers = 1;
    // The user's limit was meant for the user's sizes.
    pool_settings_.timeouts.run_seconds.reset();
    choose_shapes();
    if (routine.copies != nullptr) choose_copies();
    shipped_ = with_values(own_shipped_, shipped_copies_);
  }

  Deployment run() {
    const std::vector<Timed> choices = routine_.has_threshold ? paired_choices() : merged_choices();
    std::vector<double> weights;
    for (const ShapeProblem& shape : shapes_) weights.push_back(shape.weight);
    std::vector<Timed> ranked = improvements(choices, weights);
    ranked.resize(std::min(ranked.size(), most_choices_checked));
    const auto passed =
        std::ranges::find_if(ranked, [&](const Timed& choice) { return is_right(choice.config); });
    result_.is_as_shipped = passed == ranked.end();
    const Timed& chosen = result_.is_as_shipped ? choices.front() : *passed;
    result_.config = chosen.config;
    result_.config.erase("VARIANT");
    blank_.default_time_ms = 0;
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
      Scope sizes = shapes_[shape].problem.plan.sizes;
      sizes.erase("precision");
      result_.shapes.push_back({sizes, chosen.times_ms[shape], choices.front().times_ms[shape]});
      blank_.time_ms += chosen.times_ms[shape];
      *blank_.default_time_ms += choices.front().times_ms[shape];
    }
    store(deployed_name(routine_.name), own_shipped_);
    // Entries of one name share a plan, and those of earlier versions lack these parameters.
    if (routine_.copies != nullptr)
      store(deployed_name(routine_.name) + "-copies", shipped_copies_);
    return result_;
  }

 private:
  /// The tuning's own shapes keep their weights. The usual ones, and those of earlier tunings,
  /// guard against a set that is slow elsewhere.
  void choose_shapes() {
    Problem swept = problem_;
    if (swept.shapes.empty()) swept.shapes = {{problem_.plan.sizes}};
    for (Shape& shape : swept.shapes) shape.sizes = with_sizes(problem_.plan.sizes, shape.sizes);
    std::ranges::stable_sort(swept.shapes, std::greater(), &Shape::weight);
    const double heaviest = swept.shapes.front().weight;
    std::erase_if(swept.shapes, [&](const Shape& shape) {
      return shape.sizes.at("precision") != blank_.plan.sizes.at("precision");
    });
    swept.shapes.resize(std::min(swept.shapes.size(), most_shapes_raced));
    const auto add = [&](const Scope& sizes) {
      const Scope all = with_sizes(blank_.plan.sizes, sizes);
      if (std::ranges::count(swept.shapes, all, &Shape::sizes) == 0)
        swept.shapes.push_back({all, heaviest / 8});
    };
    for (const BestEntry& entry : bests_) {
      if (entry.default_time_ms > slowest_shape_ms) {
        std::erase_if(swept.shapes,
                      [&](const Shape& shape) { return shape.sizes == entry.plan.sizes; });
      } else if (swept.shapes.size() < most_shapes_raced) {
        add(entry.plan.sizes);
      }
    }
    for (const Shape& shape : usual_shapes(routine_, blank_.device)) add(shape.sizes);
    shapes_ = shape_problems(swept, {});
  }

  void choose_copies() {
    const Routine& copies = *routine_.copies;
    const std::vector<BestEntry> bests = stored_bests_of(copies, store_, blank_);
    for (const Kernel& kernel : copies.kernels) {
      for (const Knob& knob : kernel.knobs) {
        tuned_copies_[knob.name] = shipped_copies_[knob.name] =
            blank_.device.properties.at(shipped_property(knob.name));
      }
      for (const Config& set : promising_sets(kernel, bests, 1))
        tuned_copies_ = with_set_of(kernel, set, tuned_copies_);
    }
  }

  static Config with_values(Config config, const Config& values) {
    for (const auto& [name, value] : values) config[name] = value;
    return config;
  }

  /// The threshold lets either kernel be timed on any shape, and so each pair be worked out.
  std::vector<Timed> paired_choices() {
    std::vector<Config> configs = {shipped_, shipped_};
    configs[0][threshold_name] = 0;
    configs[1][threshold_name] = endless_threshold;
    if (tuned_copies_ != shipped_copies_) configs.push_back(with_values(configs[0], tuned_copies_));
    for (const Config& set : promising_sets(routine_.kernels.front(), bests_, most_sets_)) {
      configs.push_back(with_values(set, tuned_copies_));
    }
    for (const Config& set : promising_sets(routine_.kernels.back(), bests_, most_small_sets)) {
      configs.push_back(with_values(set, shipped_copies_));
    }
    std::vector<Timed> above;
    std::vector<Timed> below;
    for (Timed& timed : time_on_shapes(configs)) {
      (timed.config.at(threshold_name) == 0 ? above : below).push_back(std::move(timed));
    }
    std::vector<Call> calls;
    for (const ShapeProblem& shape : shapes_)
      calls.push_back(routine_.timed_call(shape.problem.plan.sizes));
    return pair_at_thresholds(routine_, shipped_, above, below, calls);
  }

  /// Where the sets themselves decide which kernel takes a shape, each mixture has to be timed.
  std::vector<Timed> merged_choices() {
    std::vector<Config> configs = {shipped_};
    for (const Kernel& kernel : routine_.kernels) {
      for (const Config& set : promising_sets(kernel, bests_, 1)) {
        for (const Config& config : std::vector(configs))
          configs.push_back(with_set_of(kernel, set, config));
      }
    }
    return time_on_shapes(configs);
  }

  /// Whatever its threshold. VARIANT does not tell, as a mixture has the shipped one's.
  bool is_as_shipped(Config config) const {
    if (routine_.has_threshold) config[threshold_name] = shipped_.at(threshold_name);
    return config == shipped_;
  }

  /// A tuned set that fails is left out.
  std::vector<Timed> time_on_shapes(const std::vector<Config>& configs) {
    std::vector<Timed> timed;
    for (const Config& config : configs) timed.push_back({config});
    std::optional<WorkerPool> pool;
    if (!timer_) pool.emplace(problem_, pool_settings_);
    for (const ShapeProblem& shape : shapes_) {
      if (pool) {
        WorkerPool at_shape(*pool, shape.problem);
        race(at_shape, timed);
        continue;
      }
      for (Timed& one : timed) one.times_ms.push_back(timer_(one.config, shape.problem.plan.sizes));
    }
    return timed;
  }

  void race(WorkerPool& at_shape, std::vector<Timed>& timed) {
    Request request{.task = Request::Task::race,
                    .default_config = shipped_,
                    .time_limit_ms = race_ms,
                    .fewest_rounds = 4,
                    .drops_losers = false};
    Reply reply;
    while (true) {
      request.configs.clear();
      for (const Timed& one : timed) request.configs.push_back(one.config);
      reply = at_shape.ask(request);
      if (reply.trial.status == Status::ok) break;
      note_refusal(reply);
      const auto failed = [&](const Timed& one) { return one.config == reply.trial.config; };
      if (is_as_shipped(reply.trial.config) || std::erase_if(timed, failed) == 0)
        throw DeviceLost(result_.refusals.back());
    }
    for (std::size_t index = 0; index < timed.size(); ++index) {
      // Noise only adds time.
      timed[index].times_ms.push_back(
          std::ranges::min(reply.rounds.at(index), {}, &Measurement::time_ms).time_ms);
    }
  }

  /// In every form, in the functions that share the kernels, and on both sides of the threshold.
  bool is_right(const Config& config) {
    Problem checks = problem_;
    checks.plan.sizes = blank_.plan.sizes;
    checks.description = checks_siblings;
    if (routine_.has_threshold) {
      const std::size_t side = size_in(config, threshold_name);
      checks.check_sizes.push_back({{"m", side + 3}, {"n", side}, {"k", side + 1}});
      if (side > 3) checks.check_sizes.push_back({{"m", side - 1}, {"n", side}, {"k", side - 3}});
    }
    WorkerPool pool(checks, pool_settings_);
    const Reply reply =
        pool.ask({.task = Request::Task::verify, .configs = {config}, .default_config = shipped_});
    if (reply.trial.status != Status::ok) note_refusal(reply);
    return reply.trial.status == Status::ok;
  }

  void note_refusal(const Reply& reply) {
    result_.refusals.push_back(to_text(reply.trial.config) + " ended with " +
                               std::string(status_name(reply.trial.status)) + ": " +
                               reply.trial.detail);
  }

  /// Stores those of the chosen parameters that `shipped` names.
  void store(const std::string& name, const Config& shipped) {
    const BestEntry entry = deployed_entry(blank_, name, result_.config, shipped);
    if (result_.is_as_shipped) {
      store_.remove_best(entry);
    } else {
      store_.put_best(entry);
    }
  }

  const Routine& routine_;
  const ShapeTimer& timer_;
  const Problem& problem_;
  PoolSettings pool_settings_;
  Store store_;
  BestEntry blank_;
  std::vector<BestEntry> bests_;
  /// The routine's own kernels, those that copy for it, and both.
  Config own_shipped_;
  Config shipped_copies_;
  Config shipped_;
  Config tuned_copies_;
  std::size_t most_sets_;
  std::vector<ShapeProblem> shapes_;
  Deployment result_;
};

}  // namespace

Deployment deploy(const Problem& problem, const TuneSettings& settings, const BestEntry& latest,
                  const ShapeTimer& timer) {
  return Deployer(*find_routine(problem.plan.name), problem, settings, latest, timer).run();
}

}  // namespace ocltune::blas

namespace ocltune {

const DeploymentHooks clblast_deployment{blas::deployment_seconds, deploy_clblast,
                                         R"(ocltune_override_clblast_from("bests.json", device);)"};

std::optional<Deployment> deploy_clblast(const Problem& problem, const TuneSettings& settings,
                                         const TuneResult& result) {
  if (result.deployment) return result.deployment;
  if (deployment_hooks(problem) != &clblast_deployment || !result.best ||
      result.end == TuneEnd::interrupted || result.end == TuneEnd::device_lost) {
    return std::nullopt;
  }
  const blas::Routine& routine = *blas::find_routine(problem.plan.name);
  // Its sets are deployed with GEMM's, whose products show what they are worth.
  if (&routine == &blas::copy_routine()) return std::nullopt;
  try {
    if (routine.copies != nullptr) blas::tune_copies(*routine.copies, settings, *result.best);
    return blas::deploy(problem, settings, *result.best);
  } catch (const Cancelled&) {
    return std::nullopt;
  } catch (const DeviceLost& lost) {
    return Deployment{.refusals = {lost.what()}};
  }
}

}  // namespace ocltune
