#include "ocltune/kernels/clblast/deployment.hpp"

#include <algorithm>
#include <limits>

#include "ocltune/kernels/clblast/choices.hpp"
#include "ocltune/kernels/clblast/clblast_problem.hpp"
#include "ocltune/kernels/clblast/deployer.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune::blas {
namespace {

constexpr double share_of_budget = 0.15;
constexpr double longest_seconds = 18;
constexpr std::size_t most_winners_a_kernel = 3;
constexpr std::size_t most_choices_checked = 3;
constexpr double race_ms = 300;
/// A tuned shape joins the ladder unless CLBlast's own sets take longer than this on it.
constexpr double slowest_shape_ms = 1000;

class Deployer {
 public:
  Deployer(const Routine& routine, const Problem& problem, const TuneSettings& settings,
           const BestEntry& latest, const ShapeTimer& timer)
      : routine_(routine),
        timer_(timer),
        problem_(problem),
        pool_settings_(settings.pool),
        store_(settings.store),
        device_(latest.device),
        shipped_(latest.default_config),
        precision_(latest.plan.sizes.at("precision")),
        shapes_(routine.ladder(device_.is_cpu())) {
    for (BestEntry& entry : current_bests(problem, known_bests(problem, store_))) {
      if (!is_same_device(entry.device, device_) ||
          entry.plan.sizes.at("precision") != precision_) {
        continue;
      }
      entry.plan.sizes.erase("precision");
      if (entry.default_time_ms.value_or(slowest_shape_ms) < slowest_shape_ms &&
          std::ranges::count(shapes_, entry.plan.sizes) == 0) {
        shapes_.push_back(entry.plan.sizes);
      }
      // Noise could carry such a set through the ladder, and it has nothing to gain.
      if (entry.speedup && entry.speedup->is_tie()) continue;
      std::vector<Config>& winners = winners_[entry.config.at("VARIANT").word()];
      if (winners.size() < most_winners_a_kernel &&
          std::ranges::count(winners, entry.config) == 0) {
        winners.push_back(entry.config);
      }
    }
  }

  Deployment run() {
    const std::vector<Timed> choices = routine_.has_threshold ? paired_choices() : merged_choices();
    std::vector<Timed> ranked = improvements(choices);
    ranked.resize(std::min(ranked.size(), most_choices_checked));
    const auto passed =
        std::ranges::find_if(ranked, [&](const Timed& choice) { return is_right(choice.config); });
    result_.is_as_shipped = passed == ranked.end();
    const Timed& chosen = result_.is_as_shipped ? choices.front() : *passed;
    result_.config = chosen.config;
    result_.config.erase("VARIANT");
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
      result_.shapes.push_back(
          {shapes_[shape], chosen.times_ms[shape], choices.front().times_ms[shape]});
    }
    if (result_.is_as_shipped) {
      store_.remove_best(entry());
    } else {
      store_.put_best(entry());
    }
    return result_;
  }

 private:
  /// The threshold lets either kernel be timed on any shape, and so each pair be worked out.
  std::vector<Timed> paired_choices() {
    std::vector<Config> configs = {shipped_, shipped_};
    configs[0][threshold_name] = 0;
    configs[1][threshold_name] = endless_threshold;
    for (const Kernel& kernel : routine_.kernels) {
      std::ranges::copy(winners_[kernel.variant], std::back_inserter(configs));
    }
    std::vector<Timed> above;
    std::vector<Timed> below;
    for (Timed& timed : time_on_shapes(configs)) {
      (timed.config.at(threshold_name) == 0 ? above : below).push_back(std::move(timed));
    }
    std::vector<Call> calls(shapes_.size());
    std::ranges::transform(shapes_, calls.begin(), routine_.timed_call);
    return pair_at_thresholds(routine_, shipped_, above, below, calls);
  }

  /// Where the sets themselves decide which kernel takes a shape, each mixture has to be timed.
  std::vector<Timed> merged_choices() {
    std::vector<Config> configs = {shipped_};
    for (const Kernel& kernel : routine_.kernels) {
      const std::vector<Config>& winners = winners_[kernel.variant];
      if (winners.empty()) continue;
      for (const Config& config : std::vector(configs)) {
        configs.push_back(with_set_of(kernel, winners.front(), config));
      }
    }
    return time_on_shapes(configs);
  }

  /// Whatever its threshold. VARIANT does not tell, as a mixture has the shipped one's.
  bool is_as_shipped(Config config) const {
    if (routine_.has_threshold) config[threshold_name] = shipped_.at(threshold_name);
    return config == shipped_;
  }

  std::vector<Timed> time_on_shapes(const std::vector<Config>& configs) {
    if (!timer_) return time_on_device(configs);
    std::vector<Timed> timed;
    for (const Config& config : configs) {
      timed.push_back({config});
      for (const Scope& shape : shapes_) timed.back().times_ms.push_back(timer_(config, shape));
    }
    return timed;
  }

  /// A tuned set that fails is left out.
  std::vector<Timed> time_on_device(std::vector<Config> configs) {
    Problem ladder = problem_;
    ladder.description = times_ladder;
    ladder.check_sizes = shapes_;
    WorkerPool pool(ladder, one_worker());
    Reply reply;
    while (true) {
      reply = pool.ask({.task = Request::Task::race,
                        .configs = configs,
                        .default_config = shipped_,
                        .time_limit_ms = race_ms});
      if (reply.trial.status == Status::ok) break;
      note_refusal(reply);
      if (is_as_shipped(reply.trial.config)) throw DeviceLost(result_.refusals.back());
      std::erase(configs, reply.trial.config);
    }
    std::vector<Timed> timed;
    for (std::size_t index = 0; index < configs.size(); ++index) {
      std::vector<double> times_ms(shapes_.size(), std::numeric_limits<double>::infinity());
      for (const Measurement& round : reply.rounds.at(index)) {
        // Noise only adds time.
        for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
          times_ms[shape] =
              std::min(times_ms[shape], round.metrics.at(shape_metric(shape)).number());
        }
      }
      timed.push_back({configs[index], times_ms});
    }
    return timed;
  }

  /// In every form, in the functions that share the kernels, and on both sides of the threshold.
  bool is_right(const Config& config) {
    Problem checks = problem_;
    checks.description = checks_siblings;
    if (routine_.has_threshold) {
      const std::size_t side = size_in(config, threshold_name);
      checks.check_sizes.push_back({{"m", side + 3}, {"n", side}, {"k", side + 1}});
      if (side > 3) checks.check_sizes.push_back({{"m", side - 1}, {"n", side}, {"k", side - 3}});
    }
    WorkerPool pool(checks, one_worker());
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

  PoolSettings one_worker() const {
    PoolSettings settings = pool_settings_;
    settings.workers = 1;
    // The user's limit was meant for one call, and a ladder makes many.
    settings.timeouts.run_seconds.reset();
    return settings;
  }

  /// One plan stands for every device in an exported file, so its lists hold any value.
  BestEntry entry() const {
    BestEntry deployed = blank_entry(problem_, device_);
    deployed.objective.clear();
    deployed.plan = {.name = deployed_name(routine_.name), .sizes = {{"precision", precision_}}};
    for (const std::string& name : names_of(result_.config)) {
      deployed.plan.space.parameters.push_back(
          {name, Expression(name == threshold_name ? "list(range(4097))" : "list(range(1025))")});
    }
    deployed.config = result_.config;
    deployed.default_config = shipped_;
    deployed.default_config.erase("VARIANT");
    deployed.default_time_ms = 0;
    for (const Deployment::Shape& shape : result_.shapes) {
      deployed.time_ms += shape.time_ms;
      *deployed.default_time_ms += shape.shipped_ms;
    }
    return deployed;
  }

  const Routine& routine_;
  const ShapeTimer& timer_;
  const Problem& problem_;
  PoolSettings pool_settings_;
  Store store_;
  DeviceInfo device_;
  Config shipped_;
  Value precision_;
  std::vector<Scope> shapes_;
  /// By variant, the latest first.
  std::map<std::string, std::vector<Config>> winners_;
  Deployment result_;
};

}  // namespace

Deployment deploy(const Problem& problem, const TuneSettings& settings, const BestEntry& latest,
                  const ShapeTimer& timer) {
  return Deployer(*find_routine(problem.plan.name), problem, settings, latest, timer).run();
}

}  // namespace ocltune::blas

namespace ocltune {

const DeploymentHooks clblast_deployment{
    [](double seconds) { return std::min(blas::share_of_budget * seconds, blas::longest_seconds); },
    deploy_clblast, R"(ocltune_override_clblast_from("bests.json", device);)"};

std::optional<Deployment> deploy_clblast(const Problem& problem, const TuneSettings& settings,
                                         const TuneResult& result) {
  if (result.deployment) return result.deployment;
  if (deployment_hooks(problem) != &clblast_deployment || !result.best ||
      result.end == TuneEnd::interrupted || result.end == TuneEnd::device_lost) {
    return std::nullopt;
  }
  try {
    return blas::deploy(problem, settings, *result.best);
  } catch (const Cancelled&) {
    return std::nullopt;
  } catch (const DeviceLost& lost) {
    return Deployment{.refusals = {lost.what()}};
  }
}

}  // namespace ocltune
