#include <fmt/format.h>

#include "ocltune/analysis/learning/model_goal.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/problem_folder.hpp"
#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/roofline_text.hpp"
#include "ocltune/cli/sweep_options.hpp"
#include "ocltune/cli/tune_folder.hpp"
#include "ocltune/cli/tune_summary.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {
namespace {

/// "10%" or "0.1". From 1 up, a bare number can only mean per cent.
double parse_share(std::string_view text) {
  const bool has_sign = text.ends_with('%');
  const Value number = Value::from_text(text.substr(0, text.find_last_not_of("% ") + 1));
  if (!number.is_number() || !(number.number() > 0 && number.number() <= 100)) {
    throw Error(in_quotes(text) + " is not an error to aim for; give one such as 10% or 0.1");
  }
  return number.number() / (has_sign || number.number() >= 1 ? 100 : 1);
}

/// Ends the progress line, and says why the run ended.
WinnerRoofline follow_up(const Problem& problem, const TuneSettings& settings,
                         const TuneResult& result) {
  clear_progress_line();
  explain_end(problem, result);
  if (result.sweep) return {};
  return winner_roofline(problem, on_device_of(result, settings), result, print_note);
}

JsonOutput kind_json(const Problem& problem, const TuneSettings& settings,
                     const TuneResult& result) {
  return tune_json(problem, result)
      .set("roofline", roofline_json(follow_up(problem, settings, result)));
}

void print_kind(const Problem& problem, const TuneSettings& settings, const TuneResult& result) {
  const WinnerRoofline roofline = follow_up(problem, settings, result);
  print_tune_summary(problem, result);
  print_roofline(roofline);
  if (result.deployment) print_deployment(*result.deployment);
}

class TuneCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare(arguments);
    search_.declare(arguments);
    sweep_.declare(arguments);
    launch_.declare(arguments);
    arguments.choice("--goal", goal_, {"best", "model"},
                     "The best configuration, or a cost model that is accurate everywhere");
    arguments.add("--target-error", target_error_,
                  "With --goal model: stop at this cross-validated error, such as 10% or 0.1");
    arguments.flag(
        "--portable", portable_,
        "Find one configuration for all the chosen devices, whose times are the objectives");
    arguments.example("ocltune tune examples/transpose/transpose.json --budget 24");
  }

  int run() override {
    if (target_error_ && goal_ != "model") throw Error("--target-error needs --goal model");
    std::optional<double> target;
    if (target_error_) {
      target = at_place("--target-error", [&] { return parse_share(*target_error_); });
    }
    if (names_folder(options_)) {
      if (portable_) throw Error("--portable is for one problem, not for a folder");
      if (goal_ == "model") throw Error("--goal model is for one problem, not for a folder");
      if (sweep_.gives_shapes() || sweep_.keep) {
        throw Error("--sweep, --shapes and --keep are for one problem, not for a folder");
      }
      return tune_folder(options_, search_, launch_);
    }
    Problem problem = options_.open();
    TuneSettings settings = search_.tune_settings(options_);
    launch_.apply(settings.pool);
    settings.portable = portable_;
    if (goal_ == "model" && (portable_ || has_trade_offs(problem))) {
      throw Error("--goal model takes one objective, and neither --require nor --portable");
    }
    sweep_.apply(options_, problem, settings);
    if (goal_ == "model" && sweep_.gives_shapes()) {
      throw Error("--goal model is for one size at a time; fit then learns from all of them");
    }
    if (goal_ == "model") problem.shapes.clear();
    const auto [result, error] = goal_ == "model" ? tune_for_model(problem, settings, target)
                                                  : ModelGoalResult{tune(problem, settings)};
    if (options_.json) {
      JsonOutput json = kind_json(problem, settings, result);
      JsonOutput others = JsonOutput::array();
      for (const TuneResult& other : result.other_kinds) {
        others.push(kind_json(problem, settings, other));
      }
      json.set("other_kinds", others);
      if (goal_ == "model") json.set("model_error", error);
      print_json(json);
    } else {
      print_kind(problem, settings, result);
      if (error) {
        fmt::print("Model: {} cross-validated error{}; save it with ocltune fit\n",
                   percent_text(*error), target && *error > *target ? ", above the target" : "");
      }
      for (const TuneResult& other : result.other_kinds) {
        fmt::print("\n");
        print_kind(problem, settings, other);
      }
    }
    return result.best ? exit_done : exit_no_result;
  }

  ProblemOptions options_;
  SearchOptions search_;
  SweepOptions sweep_;
  LaunchOptions launch_;
  bool portable_ = false;
  std::string goal_ = "best";
  std::optional<std::string> target_error_;
};

}  // namespace

CommandEntry tune_command() {
  return {"tune", "Find and store the fastest correct configuration", create<TuneCommand>};
}

}  // namespace ocltune::cli
