#include <doctest/doctest.h>

#include "ocltune/base/files.hpp"
#include "ocltune/store/store.hpp"
#include "support/run_ocltune.hpp"

using namespace ocltune::testing;

TEST_CASE("clblast-gemv is tuned, looked up, compared and exported") {
  const Workspace folder;
  const auto result = [&](const std::string& command, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {command, "clblast-gemv", "--device", "cpu", "--size", "m=70,n=45"});
    return folder.result(more);
  };
  CHECK(result("space")["valid"] == 16);
  CHECK(result("best")["config"]["VARIANT"] == "auto");
  const auto tuned = result("tune", {"--budget", "2"});
  CHECK(tuned["default"]["config"]["VARIANT"] == "auto");
  CHECK(tuned["trials"][1]["config"]["VARIANT"] == "general");
  // Both statuses mean that it was right. A busy machine can make it the second.
  const std::string status = tuned["trials"][1]["status"];
  CHECK((status == "ok" || status == "too_slow"));
  CHECK(tuned["deployed"]["ladder"].size() > 10);
  CHECK(tuned["deployed"]["refusals"].empty());
  CHECK(result("best")["config"] == tuned["best"]["config"]);
  CHECK(result("run", {"--config", "VARIANT=auto"})["status"] == "ok");
  CHECK(result("compare")["rows"].back()["max_abs_error"].get<double>() < 1e-4);
  result("report", {"-o", "page.html"});
  const std::string page = ocltune::read_text(folder.path("page.html"), 1 << 20);
  CHECK(page.find("ocltune_override_clblast_from") != std::string::npos);
  CHECK(page.find("-DVARIANT") == std::string::npos);

  // Whether a set was deployed is a matter of timing, so the export gets one that is put there.
  ocltune::Store store(folder.store());
  ocltune::BestEntry deployed = store.bests("clblast-gemv").at(0);
  for (const auto& entry : store.bests("clblast-gemv-deployed")) store.remove_best(entry);
  CHECK(result("export", {"-o", "alone.json"})["bests"] == 1);
  deployed.plan.name = "clblast-gemv-deployed";
  store.put_best(deployed);
  CHECK(result("export", {"-o", "both.json"})["bests"] == 2);
}

TEST_CASE("run takes a direct set of clblast-gemm, and refuses one that the kernel cannot") {
  const Workspace folder;
  const auto run = [&](const std::string& config) {
    return folder.ocltune({"run", "clblast-gemm", "--device", "cpu", "--size", "m=19,n=33,k=21",
                           "--config", "VARIANT=direct,XGEMM_MIN_INDIRECT_SIZE=1048576," + config});
  };
  const std::string group = "MDIMCD=8,NDIMCD=8,MDIMAD=8,NDIMBD=8,VWMD=1,VWND=1,KWID=1,";
  CHECK(run(group + "WGD=8").status == 0);
  CHECK(run(group + "WGD=12").says("breaks the constraint"));
}
