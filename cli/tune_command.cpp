#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/roofline_text.hpp"
#include "ocltune/cli/tune_summary.hpp"
#include "ocltune/cli/worker_options.hpp"

namespace ocltune::cli {
namespace {

class TuneCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare(arguments);
    search_.declare(arguments);
    arguments.example("ocltune tune examples/transpose/transpose.json --budget 24");
  }

  int run() override {
    const Problem problem = options_.open();
    const TuneSettings settings = search_.tune_settings(options_);
    const TuneResult result = tune(problem, settings);
    clear_progress_line();
    explain_end(result);
    const WinnerRoofline roofline(problem, settings, result);
    if (options_.json) {
      tune_json(problem, result).set("roofline", roofline.json()).print();
    } else {
      print_tune_summary(problem, result);
      roofline.print();
    }
    return result.best ? exit_done : exit_no_result;
  }

  ProblemOptions options_;
  SearchOptions search_;
};

}  // namespace

CommandEntry tune_command() {
  return {"tune", "Find and store the fastest correct configuration", create<TuneCommand>};
}

}  // namespace ocltune::cli
