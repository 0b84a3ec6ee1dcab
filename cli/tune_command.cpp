#include <fmt/core.h>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/deployment_text.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/roofline_text.hpp"
#include "ocltune/cli/tune_summary.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/learning/model_goal.hpp"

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

class TuneCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare(arguments);
    search_.declare(arguments);
    arguments.choice("--goal", goal_, {"best", "model"},
                     "The best configuration, or a cost model that is accurate everywhere");
    arguments.add("--target-error", target_error_,
                  "With --goal model: stop at this cross-validated error, such as 10% or 0.1");
    arguments.example("ocltune tune examples/transpose/transpose.json --budget 24");
  }

  int run() override {
    if (target_error_ && goal_ != "model") throw Error("--target-error needs --goal model");
    std::optional<double> target;
    if (target_error_)
      target = at_place("--target-error", [&] { return parse_share(*target_error_); });
    const Problem problem = options_.open();
    const TuneSettings settings = before_deployment(problem, search_.tune_settings(options_));
    const auto [result, error] = goal_ == "model" ? tune_for_model(problem, settings, target)
                                                  : ModelGoalResult{tune(problem, settings)};
    const auto deployment = deploy_clblast(problem, settings, result);
    clear_progress_line();
    explain_end(result);
    const WinnerRoofline roofline(problem, settings, result);
    if (options_.json) {
      JsonOutput json = tune_json(problem, result).set("roofline", roofline.json());
      if (goal_ == "model") json.set("model_error", error);
      if (deployment) json.set("deployed", deployment_json(*deployment));
      json.print();
    } else {
      print_tune_summary(problem, result);
      roofline.print();
      if (deployment) print_deployment(*deployment);
      if (error) {
        fmt::print("Model: {} cross-validated error{}; save it with ocltune fit\n",
                   percent_text(*error), target && *error > *target ? ", above the target" : "");
      }
    }
    return result.best ? exit_done : exit_no_result;
  }

  ProblemOptions options_;
  SearchOptions search_;
  std::string goal_ = "best";
  std::optional<std::string> target_error_;
};

}  // namespace

CommandEntry tune_command() {
  return {"tune", "Find and store the fastest correct configuration", create<TuneCommand>};
}

}  // namespace ocltune::cli
