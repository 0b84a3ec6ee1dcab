#include "ocltune/clblast.h"

#include <doctest/doctest.h>

#include "ocltune/base/files.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/kernels/clblast/choices.hpp"
#include "ocltune/kernels/clblast/deployer.hpp"
#include "ocltune/kernels/clblast/deployment.hpp"
#include "ocltune/kernels/clblast/library.hpp"
#include "ocltune/kernels/clblast/product.hpp"
#include "ocltune/kernels/clblast/shortcuts.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/trial_history.hpp"

using namespace ocltune;
using namespace ocltune::blas;

namespace {

Config first_with(const Space& space, const Config& changes) {
  Config config;
  for (const Parameter& parameter : space.parameters()) {
    config[parameter.name] = parameter.values.front();
  }
  for (const auto& [name, value] : changes) config.at(name) = value;
  return config;
}

int override_from(const std::vector<BestEntry>& entries, const Device& device) {
  const std::string text = bests_file_text(entries);
  ocltune_bests* bests = nullptr;
  REQUIRE(ocltune_open_text(text.data(), text.size(), &bests) == OCLTUNE_OK);
  const int applied = ocltune_override_clblast(bests, device.id);
  ocltune_close(bests);
  return applied;
}

}  // namespace

TEST_CASE("the default is what CLBlast ships, and a wrong set does not pass") {
  const Problem problem =
      open_problem("clblast-gemm", {{"m", 80}, {"n", 9}, {"k", 5}, {"precision", 64}});
  WorkerPool pool(problem, {.device = "cpu", .workers = 1});
  const Space space = open_space(problem, pool.device());
  Config shipped =
      default_config(problem.plan, space, constants_of(problem.plan.sizes, pool.device()));
  CHECK(shipped.extract("VARIANT").mapped() == "auto");
  shipped.merge(current_parameters(copy_routine(), select_device("cpu").id, 64));
  CHECK(shipped == current_parameters(gemm_routine(), select_device("cpu").id, 64));

  const auto status_of = [&](const Config& changes) {
    return pool.ask({.configs = {first_with(space, changes)}}).trial.status;
  };
  CHECK(status_of({}) == Status::ok);
  // Two work-items with vectors of 8 cover only 32 of these 40 rows.
  CHECK(status_of({{"MWG", 40}, {"MDIMC", 2}, {"VWM", 8}}) == Status::wrong_result);
}

TEST_CASE("each kernel that copies is checked in every form, with its own parameters") {
  const Problem problem = open_problem("clblast-copy", {{"m", 64}, {"n", 64}});
  WorkerPool pool(problem, {.device = "cpu", .workers = 1});
  const Space space = open_space(problem, pool.device());
  for (const Config& changes :
       {Config{}, Config{{"PAD_DIMX", 16}, {"TRA_DIM", 8}, {"PADTRA_TILE", 16}}}) {
    const Reply reply =
        pool.ask({.task = Request::Task::verify, .configs = {first_with(space, changes)}});
    CHECK(reply.trial.detail == "");
    CHECK(reply.trial.status == Status::ok);
  }
}

TEST_CASE("a GPU's space holds the usual good sets, and none that exceeds its limits") {
  DeviceInfo gpu = describe_for(open_problem("clblast-gemm"), select_device("cpu"));
  gpu.type = "gpu";
  gpu.properties["device.type"] = "gpu";
  gpu.properties["device.local_mem_size"] = 48 * 1024;
  gpu.properties["device.max_work_group_size"] = 1024;
  const Space space = open_space(open_problem("clblast-gemm"), gpu);
  Config good = first_with(space, {{"MWG", 128},
                                   {"NWG", 128},
                                   {"KWG", 32},
                                   {"MDIMC", 16},
                                   {"NDIMC", 16},
                                   {"SA", 1},
                                   {"SB", 1},
                                   {"MDIMA", 32},
                                   {"NDIMB", 32},
                                   {"KWI", 2},
                                   {"VWM", 4},
                                   {"VWN", 4},
                                   {"STRM", 1},
                                   {"STRN", 1}});
  CHECK(is_in_space(space, good));
  const Problem doubles = open_problem("clblast-gemm", {{"precision", 64}});
  CHECK_FALSE(is_in_space(open_space(doubles, gpu), good));
  good["VWM"] = 8;
  CHECK_FALSE(is_in_space(space, good));
}

TEST_CASE("sizes that CLBlast cannot take are refused") {
  CHECK_THROWS_WITH(open_problem("clblast-gemm", {{"precision", 16}}),
                    doctest::Contains("32 (single)"));
  CHECK_THROWS_WITH(open_problem("clblast-gemm", {{"k", 0}}),
                    doctest::Contains("size k: must be at least 1"));
  CHECK_THROWS_WITH(open_problem("clblast-gemv", {{"k", 4}}),
                    doctest::Contains("unknown size 'k'"));
  CHECK_THROWS_WITH(open_problem("clblast-gemv", {{"m", 1 << 20}}), doctest::Contains("2^29"));
}

TEST_CASE("the threshold goes where the tuned kernel starts to win, and no shape gets slower") {
  const Routine& gemm = gemm_routine();
  const Config shipped = current_parameters(gemm, select_device("cpu").id, 32);
  Config tuned = shipped;
  tuned["MWG"] = 256;
  std::vector<Call> shapes;
  for (const std::size_t side : {8, 47, 64, 512}) {
    shapes.push_back({Function::gemm, side, side, side});
  }
  const auto ranked = [&](const std::vector<double>& tuned_ms) {
    return improvements(
        pair_at_thresholds(gemm, shipped, {{shipped, {9, 9, 9, 900}}, {tuned, tuned_ms}},
                           {{shipped, {1, 2, 4, 800}}}, shapes),
        {1, 1, 1, 1});
  };
  CHECK(ranked({3, 1, 1, 50}).front().config.at(threshold_name) == 20);
  CHECK(ranked({3, 1, 1, 50}).front().config.at("MWG") == 256);
  CHECK(ranked({0.1, 0.1, 5, 50}).front().config.at(threshold_name) == 182);
  CHECK(ranked({0.1, 0.1, 0.1, 1000}).empty());
}

TEST_CASE("outside a worker, a program's binary is not withheld") {
  Session session(select_device("cpu"));
  const CompileShortcuts shortcuts(Function::gemm);
  const cl::Program program = session.program("kernel void nothing() {}", "");
  CHECK(program.getInfo<CL_PROGRAM_BINARY_SIZES>().at(0) > 0);
}

TEST_CASE("an application gets the deployed sets, and small and large products stay right") {
  const TemporaryFolder folder;
  const Problem problem = open_problem("clblast-gemm", {{"m", 96}, {"n", 64}, {"k", 80}});
  const Device device = select_device("cpu");
  const DeviceInfo info = describe_for(problem, device);
  const Space space = open_space(problem, info);
  TuneResult result{.best = blank_entry(problem, info)};
  result.best->config = first_with(space, {{"MWG", 32}, {"VWM", 16}, {"KWI", 4}});
  result.best->default_config =
      default_config(problem.plan, space, constants_of(problem.plan.sizes, info));
  result.best->time_ms = 1;
  Store store(folder.path("store.db"));
  store.put_best(*result.best);
  const Problem copy = open_problem("clblast-copy", {{"m", 99}});
  BestEntry copy_best = blank_entry(copy, info);
  copy_best.config = first_with(open_space(copy, info), {{"PADTRA_TILE", 16}, {"PADTRA_WPT", 1}});
  store.put_best(copy_best);
  CHECK(override_from(store.bests(), device) == 0);

  const TuneSettings settings{.pool = {.device = "cpu"}, .store = folder.path("store.db")};
  const Config shipped = current_parameters(gemm_routine(), device.id, 32);
  const auto with_tuned_set_at = [&](double tuned_ms) {
    return deploy(problem, settings, *result.best, [&](const Config& config, const Scope&) {
      return config.at("VWM") == 16 ? tuned_ms : 1;
    });
  };
  CHECK(with_tuned_set_at(2).is_as_shipped);
  CHECK(override_from(store.bests(), device) == 0);

  const Deployment deployment = with_tuned_set_at(0.5);
  CHECK(deployment.refusals.empty());
  CHECK(deployment.config.at("VWM") == 16);
  CHECK(deployment.config.at("PADTRA_TILE") == 16);
  std::vector<BestEntry> entries = store.bests();
  CHECK(override_from(entries, device) == 1);
  CHECK(current_parameters(gemm_routine(), device.id, 32) == deployment.config);

  Session session(device);
  for (const Call& call :
       {Call{Function::gemm, 3, 2, 5}, Call{Function::gemm, 701, 333, 515, true, true}}) {
    Product product(session, call, 32, 1);
    CHECK(find_mismatch(product.output("C")));
    product.run_ms();
    product.check_memory();
    CHECK(find_mismatch(product.output("C")).value_or("") == "");
  }

  override_parameters(gemm_routine(), device.id, 32, shipped);
  for (BestEntry& entry : entries) entry.device.name = "another CPU";
  CHECK(override_from(entries, device) == 0);
  CHECK(ocltune_override_clblast_from(folder.path("none.json").c_str(), device.id) == -1);
}
