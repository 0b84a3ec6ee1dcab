#include "ocltune/measure/worker/messages.hpp"

#include <doctest/doctest.h>

namespace ocltune {
namespace {

TEST_CASE("messages survive chatter, arrival in pieces, and bytes that are no text") {
  Setup setup{.device = "gpu"};
  setup.problem.files["data"] = std::string("\0\xff\001ocltune\002", 11);
  const Reply reply{.trial = {.config = {{"TILE", 16}, {"KIND", "rows"}},
                              .status = Status::too_slow,
                              .bound_ms = 2.5}};
  std::string received;
  std::vector<Message> messages;
  for (const char byte : "Welcome!\n" + encode_message(setup) + "note\n" + encode_message(reply)) {
    received += byte;
    if (auto message = take_message(received)) messages.push_back(std::move(*message));
  }
  REQUIRE(messages.size() == 2);
  CHECK(std::get<Setup>(messages[0]).problem.files == setup.problem.files);
  const Trial& trial = std::get<Reply>(messages[1]).trial;
  CHECK(to_text(trial.config) == "KIND=rows TILE=16");
  CHECK(trial.bound_ms == 2.5);
  CHECK_FALSE(trial.time_ms.has_value());
  CHECK(received.empty());
}

TEST_CASE("a problem reaches a worker whole") {
  const Problem sent{.origin = "p.json",
                     .plan = {.name = "p", .sizes = {{"n", 8}}, .unroll_factors = {"U"}},
                     .source = "kernel void k() {}",
                     .check_sizes = {{{"n", 3}}},
                     .counts = {Expression("n"), Expression("2 * n"), Expression("3 * n")},
                     .objective = Expression("time_ms * n"),
                     .further_objectives = {Expression("error")},
                     .requirements = {Expression("power_w < 9")},
                     .workload = "own",
                     .description = "settings",
                     .files = {{"x.npy", "bytes"}},
                     .fingerprints = "run.sh 1234",
                     .headers = {{"inc/a.h", "12"}},
                     .programs = {{"sh", "34"}},
                     .file = "/data/p.json",
                     .folder = "/data",
                     .traits = host_traits,
                     .default_is_reference = true,
                     .outputs_checked = false,
                     .derives_sizes = true,
                     .wants_variants = true,
                     .folder_files = {"run.sh"},
                     .budget_trials = 5,
                     .budget_seconds = 1.5,
                     .why_not_runnable = "CUDA",
                     .functions = {.names = {"check"}},
                     .fixed_runs = FixedRuns{7, true},
                     .metrics = {"compile_ms"},
                     .cold_cache = true};
  std::string frame = encode_message(Setup{sent});
  // A new member of Problem stops this from compiling until it is checked here too.
  const auto [origin, plan, source, check_sizes, counts, objective, further_objectives,
              requirements, workload, description, files, fingerprints, headers, programs, file,
              folder, traits, default_is_reference, outputs_checked, derives_sizes, wants_variants,
              folder_files, budget_trials, budget_seconds, why_not_runnable, functions, fixed_runs,
              metrics, cold_cache, points, shapes] =
      std::get<Setup>(take_message(frame).value()).problem;
  CHECK(origin == sent.origin);
  CHECK(plan.name == "p");
  CHECK(to_text(plan.sizes) == "n=8");
  CHECK(plan.unroll_factors == sent.plan.unroll_factors);
  CHECK(source == sent.source);
  CHECK(check_sizes == sent.check_sizes);
  CHECK(counts.flops.value().text() == "n");
  CHECK(counts.bytes.value().text() == "2 * n");
  CHECK(counts.local_bytes.value().text() == "3 * n");
  CHECK(objective.value().text() == "time_ms * n");
  CHECK(further_objectives.at(0).text() == "error");
  CHECK(requirements.at(0).text() == "power_w < 9");
  CHECK(metrics == sent.metrics);
  CHECK(cold_cache);
  CHECK(workload == sent.workload);
  CHECK(description == sent.description);
  CHECK(files == sent.files);
  CHECK(fingerprints == sent.fingerprints);
  CHECK(headers == sent.headers);
  CHECK(programs == sent.programs);
  CHECK(file == sent.file);
  CHECK(folder == sent.folder);
  CHECK(traits == host_traits);
  CHECK(default_is_reference);
  CHECK_FALSE(outputs_checked);
  CHECK(derives_sizes);
  CHECK(wants_variants);
  CHECK(folder_files == sent.folder_files);
  CHECK(budget_trials == 5);
  CHECK(budget_seconds == 1.5);
  CHECK(why_not_runnable == sent.why_not_runnable);
  CHECK(functions.names == sent.functions.names);
  CHECK(fixed_runs.value().count == 7);
  CHECK(fixed_runs.value().even_if_wrong);
}

TEST_CASE("large data travel as shared memory on this host, and whole to another") {
  const std::string content = std::string(3 * mebibyte, 'x') + "end";
  const FunctionCall call{.arrays = {{"x", Bytes::shared_copy(content)}}};
  std::string near = encode_message(call);
  std::string far = encode_message(for_another_host(call));
  CHECK(near.size() < 200);
  CHECK(far.size() > content.size());
  for (std::string* frame : {&near, &far}) {
    CHECK((std::get<FunctionCall>(take_message(*frame).value()).arrays == call.arrays));
  }
}

}  // namespace
}  // namespace ocltune
