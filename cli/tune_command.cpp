#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/progress_line.hpp"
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
    const TuneResult result = tune(problem, search_.tune_settings(options_));
    clear_progress_line();
    explain_end(result);
    if (options_.json) {
      tune_json(problem, result).print();
    } else {
      print_tune_summary(problem, result);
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
