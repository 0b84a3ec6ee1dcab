#include <fmt/format.h>

#include <algorithm>

#include "ocltune/analysis/learning/model_file.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/output_guard.hpp"
#include "ocltune/cli/training_options.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

class FitCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare_source(arguments);
    arguments.add("-o,--output", output_, "Where to save the model");
    arguments.example("ocltune fit examples/transpose/transpose.json -o transpose.model");
  }

  int run() override {
    refuse_to_replace(output_, {options_.name, options_.store_path()});
    refuse_to_replace_other_kinds(output_, model_output);
    auto [subject, data] = options_.read();
    if (std::ranges::none_of(data.rows, &Dataset::Row::has_cost)) {
      fmt::print(stderr,
                 "ocltune: {}: no row has a time, so there is nothing to fit; "
                 "ocltune explain shows what failed\n",
                 options_.name);
      return exit_no_result;
    }
    const FittedModel model = fit_cost_model(std::move(data), options_.seed);
    if (output_) write_model(*output_, subject, model);
    if (options_.json) {
      print_json(training_json(subject, model.data, &model)
                     .set("method", model.is_boosted ? "boosted_trees" : "gaussian_process")
                     .set("model", output_));
    } else {
      print_training_summary(subject, model.data, &model);
      fmt::print("{}\n", output_ ? "Saved " + *output_ : "Save the model with -o FILE");
    }
    return exit_done;
  }

  TrainingOptions options_;
  std::optional<std::string> output_;
};

}  // namespace

CommandEntry fit_command() {
  return {"fit", "Train a cost model on a recording or on stored trials", create<FitCommand>};
}

}  // namespace ocltune::cli
