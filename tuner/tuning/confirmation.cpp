#include "ocltune/tuner/tuning/confirmation.hpp"

#include <algorithm>

#include "ocltune/tuner/tuning/derived_sizes.hpp"

namespace ocltune {
namespace {

constexpr double repeats_ms = 60;
/// What larger sizes may take, however short the search was: the time of all, the memory of each.
constexpr double larger_sizes_ms = 1000;
constexpr double larger_size_bytes = 160e6;
/// Filling, copying and comparing buffers.
constexpr double bytes_a_ms = 5e5;
/// A sound kernel may never end at a size that it was not written for.
constexpr double shortest_run_limit_ms = 5000;

/// So few results can be right by luck, as the maximum of a part of the data can.
constexpr std::size_t few_results = 64;
/// A kernel that mishandles a part of a small size is further off than this.
constexpr double slight_error = 0.05;

class Confirmation {
 public:
  Confirmation(WorkerPool& pool, const Problem& problem, const ConfirmationSettings& settings)
      : pool_(pool), problem_(problem), settings_(settings) {}

  Reply run() {
    result_ = pool_.ask({.task = Request::Task::repeat,
                         .configs = {settings_.config},
                         .default_config = settings_.default_config,
                         .seed = settings_.seed,
                         .time_limit_ms = repeats_ms});
    if (result_.trial.status != Status::ok || !problem_.derives_sizes) return result_;
    run_ms_ = result_.reference.run_ms + result_.rounds.front().front().time_ms;
    description_ = parse_kernel_description(problem_.description, problem_.plan.launches);
    for (const auto& [name, value] : problem_.plan.sizes) {
      if (!value.is_integer() || value.integer() < 1) continue;
      vary(DerivedSize(problem_, description_, pool_.device(), name, settings_.config,
                       settings_.default_config));
      if (result_.trial.status != Status::ok) break;
    }
    return result_;
  }

 private:
  enum class Outcome { passed, failed, skipped };
  struct Attempt {
    std::int64_t value = 0;
    Outcome outcome = Outcome::skipped;
    Reply reply;
  };

  Attempt attempt(const DerivedSize& size, std::int64_t value, const Config& config) {
    if (!size.can_run(value)) return {value};
    const double limit_ms =
        derived_run_limit_ms(run_ms_) + (value > size.tuned() ? 4 * spare_ms() : 0);
    const std::optional<Reply> reply =
        try_at_sizes(pool_, {config, settings_.default_config, settings_.seed},
                     size.sizes_with(value), limit_ms, result_.reference.leaves_unwritten);
    if (!reply || (reply->trial.status == Status::timeout && value > size.tuned())) return {value};
    return {value, reply->trial.status == Status::ok ? Outcome::passed : Outcome::failed, *reply};
  }

  Attempt attempt(const DerivedSize& size, std::int64_t value) {
    return attempt(size, value, settings_.config);
  }

  double spare_ms() const { return std::max(larger_sizes_ms, settings_.spare_ms / 2); }

  void vary(const DerivedSize& size) {
    std::vector<Attempt> attempts = try_smaller(size);
    if (result_.trial.status != Status::ok) return;
    const bool has_small = !attempts.empty() && attempts.back().outcome == Outcome::passed;
    const std::int64_t smallest = has_small ? attempts.back().value : size.tuned();
    attempts.push_back(attempt(size, size.odd()));
    if (attempts.back().outcome == Outcome::failed) try_same_remainder(size);
    if (result_.trial.status != Status::ok) return;
    if (attempts.back().outcome == Outcome::passed && !passes_with_others(size, size.odd())) {
      attempts.back().outcome = Outcome::skipped;
    }
    // A tail that is lost from a large sum hides in the rounding, so the small odd size decides.
    const bool takes_any = attempts.back().outcome == Outcome::passed;
    // Powers of two prove nothing of the multiples between them, to which a look-up would extend.
    bool takes_multiples = takes_any || !size.can_run(3 * smallest) || !has_small;
    if (!takes_multiples) {
      attempts.push_back(attempt(size, 3 * smallest));
      takes_multiples = attempts.back().outcome == Outcome::passed;
    }
    if (takes_multiples && has_small && !takes_any) {
      takes_multiples = passes_with_others(size, smallest);
    }
    if (takes_multiples && settings_.spare_ms >= 0) try_larger(size, takes_any, attempts);
    for (const Attempt& made : attempts) {
      if (made.outcome == Outcome::failed) {
        result_.failed_sizes.push_back(size.sizes_with(made.value));
      } else if (made.outcome == Outcome::passed && takes_multiples) {
        result_.checked_sizes.push_back(size.sizes_with(made.value));
      }
    }
  }

  /// The look-up combines values that passed alone, but a kernel may need whole blocks of their
  /// product. So the least divisible values of the sizes so far must also pass together.
  bool passes_with_others(const DerivedSize& size, std::int64_t value) {
    if (least_divisible_.empty()) {
      least_divisible_ = size.sizes_with(value);
      return true;
    }
    const DerivedSize together = size.beside(least_divisible_);
    const Outcome outcome = attempt(together, value).outcome;
    if (outcome == Outcome::failed) result_.failed_sizes.push_back(together.sizes_with(value));
    if (outcome == Outcome::passed) {
      least_divisible_ = together.sizes_with(value);
      result_.checked_sizes.push_back(least_divisible_);
    }
    return outcome != Outcome::failed;
  }

  void try_larger(const DerivedSize& size, bool is_odd, std::vector<Attempt>& attempts) {
    const double limit_ms = spare_ms() / static_cast<double>(problem_.plan.sizes.size());
    const double limit_bytes =
        std::min(std::max(larger_size_bytes, settings_.spare_ms / 2 * bytes_a_ms),
                 static_cast<double>(pool_.device().limit("global_mem_size")) / 8);
    if (const auto value = size.larger(is_odd, run_ms_, limit_ms, limit_bytes)) {
      attempts.push_back(attempt(size, *value));
    }
  }

  /// Goes up from the smallest value until one passes.
  std::vector<Attempt> try_smaller(const DerivedSize& size) {
    const std::vector<std::int64_t> values = size.smaller();
    if (values.empty()) return {attempt(size, size.tuned() / 2)};
    std::vector<Attempt> attempts;
    std::optional<Attempt> failed;
    std::int64_t passed = size.tuned();
    for (std::size_t index = 0; index < values.size(); ++index) {
      attempts.push_back(attempt(size, values[index]));
      if (attempts.back().outcome == Outcome::failed) failed = attempts.back();
      if (attempts.back().outcome == Outcome::passed) {
        passed = values[index];
        break;
      }
      // A reference that fails at one small size tends to fail at the next.
      if (attempts.back().outcome == Outcome::skipped) index += (values.size() - index - 1) / 2;
    }
    if (failed && is_fault(size, *failed, passed, failed->value == values.back())) reject(*failed);
    return attempts;
  }

  /// It counts as wrong at the tuned size too, where the fault may only have been hidden.
  void reject(const Attempt& failed) {
    result_ = {.trial = failed.reply.trial};
    result_.trial.failed_sizes.reset();
  }

  /// A kernel for whole blocks can pass at a tuned size that is none, because the part that it
  /// loses hides in a long sum. It does not hide at a small size that leaves the same part over.
  void try_same_remainder(const DerivedSize& size) {
    for (const std::int64_t block : size.common_blocks()) {
      const std::int64_t value = block + size.tuned() % block;
      if (value == block || value >= size.tuned()) continue;
      const Attempt made = attempt(size, value);
      if (made.reply.trial.status == Status::wrong_result &&
          attempt(size, block).outcome == Outcome::passed && is_reference_sound(size, value)) {
        return reject(made);
      }
    }
  }

  /// Whether the failure is more than a need for whole blocks, which the tuned size meets.
  bool is_fault(const DerivedSize& size, const Attempt& failed, std::int64_t passed,
                bool is_largest) {
    const Status status = failed.reply.trial.status;
    if (status == Status::compile_error || status == Status::launch_error ||
        !is_reference_sound(size, failed.value)) {
      return false;
    }
    const bool has_whole_blocks = size.holds_whole_blocks(failed.value);
    if (has_whole_blocks && is_largest) return true;
    const Deviation& deviation = failed.reply.deviation;
    const bool is_slight = deviation.max_relative > 0 && deviation.max_relative < slight_error;
    if (!has_whole_blocks && !is_slight && deviation.elements <= few_results) return false;
    // These leave the same part of a block over as the size that failed.
    return attempt(size, passed + failed.value).outcome == Outcome::passed &&
           (passed == size.tuned() ||
            attempt(size, 2 * passed + failed.value).outcome == Outcome::passed);
  }

  /// A script or a function may have been written for the tuned sizes alone.
  bool is_reference_sound(const DerivedSize& size, std::int64_t value) {
    const bool has_own_launches =
        !description_.reference.empty() && description_.verify_command.empty();
    if (problem_.default_is_reference || has_own_launches) return true;
    return settings_.config != settings_.default_config &&
           attempt(size, value, settings_.default_config).outcome == Outcome::passed;
  }

  WorkerPool& pool_;
  const Problem& problem_;
  const ConfirmationSettings& settings_;
  KernelDescription description_;
  /// Of the reference and the winner together, at the tuned sizes.
  double run_ms_ = 0;
  /// Empty until a size has passed at another value.
  Scope least_divisible_;
  Reply result_;
};

}  // namespace

double derived_run_limit_ms(double run_ms) { return std::max(shortest_run_limit_ms, 20 * run_ms); }

std::optional<Reply> try_at_sizes(WorkerPool& pool, const ConfirmationSettings& settings,
                                  const Scope& sizes, double run_limit_ms,
                                  bool reference_leaves_unwritten) {
  Reply reply = pool.ask({.task = Request::Task::try_sizes,
                          .configs = {settings.config},
                          .default_config = settings.default_config,
                          .seed = settings.seed,
                          .sizes = sizes,
                          .run_limit_ms = run_limit_ms});
  const bool reference_failed = reply.in_reference || !reply.skipped_checks.empty() ||
                                (reply.reference.leaves_unwritten && !reference_leaves_unwritten);
  return reference_failed ? std::nullopt : std::optional(std::move(reply));
}

Reply confirm_winner(WorkerPool& pool, const Problem& problem,
                     const ConfirmationSettings& settings) {
  if (!problem.traits.uses_device || !problem.outputs_checked) {
    return {.trial = {.config = settings.config}};
  }
  return Confirmation(pool, problem, settings).run();
}

}  // namespace ocltune
