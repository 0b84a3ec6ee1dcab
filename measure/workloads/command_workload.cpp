#include <sys/wait.h>

#include <algorithm>

#include "ocltune/base/child.hpp"
#include "ocltune/base/command_template.hpp"
#include "ocltune/base/stopwatch.hpp"
#include "ocltune/base/text.hpp"
#include "ocltune/measure/workloads/workloads.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

std::string last_line(std::string_view output) {
  output = trimmed(output);
  return std::string(trimmed(output.substr(output.find_last_of("\r\n") + 1)));
}

class CommandWorkload : public Workload {
 public:
  explicit CommandWorkload(const WorkloadContext& context)
      : context_(context),
        template_(parse_json(context.problem.description).get<std::vector<std::string>>()) {}

  void build(const Config& config) override {
    command_ =
        fill_holes(template_, full_scope(context_.problem.plan.space, context_.constants, config));
  }
  void prepare() override {}
  std::vector<Output> outputs() override { return {}; }

  Measurement run() override {
    const Stopwatch stopwatch;
    const ProgramResult result = run_program(command_, context_.problem.folder);
    if (result.wait_status != 0) {
      throw Failure(
          WIFSIGNALED(result.wait_status) ? Status::crash : Status::launch_error,
          command_.front() + ": " + describe_exit(result.wait_status) + "\n" + result.errors);
    }
    const std::string line = last_line(result.output);
    if (const Value time = Value::from_text(line); time.is_number()) return {time.number()};
    const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!json.is_object() ||
        std::ranges::none_of(json, [](const Json& member) { return member.is_number(); })) {
      throw Failure(
          Status::wrong_result,
          "the last line of output is neither a time in ms nor a JSON object of numbers: '" +
              line.substr(0, 200) + "'");
    }
    return with_metrics(json, stopwatch.elapsed_ms());
  }

 private:
  static Measurement with_metrics(const Json& json, double wall_ms) {
    Measurement measurement{wall_ms};
    for (const auto& member : json.items()) {
      if (member.value().is_number()) {
        measurement.metrics[member.key()] = member.value().get<Value>();
      }
    }
    if (const auto time = measurement.metrics.find("time_ms"); time != measurement.metrics.end()) {
      measurement.time_ms = time->second.number();
    }
    return measurement;
  }

  WorkloadContext context_;
  std::vector<std::string> template_;
  std::vector<std::string> command_;
};

}  // namespace

WorkloadType command_workload() {
  return {command_workload_name, [](const WorkloadContext& context) {
            return std::make_unique<CommandWorkload>(context);
          }};
}

}  // namespace ocltune
