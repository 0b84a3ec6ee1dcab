#include "ocltune/cli/deployment_text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ocltune::cli {

JsonOutput deployment_json(const ClblastDeployment& deployment) {
  JsonOutput ladder = JsonOutput::array();
  for (const auto& [sizes, time_ms, shipped_ms] : deployment.ladder) {
    ladder.push(
        JsonOutput().set("sizes", sizes).set("time_ms", time_ms).set("shipped_ms", shipped_ms));
  }
  JsonOutput json;
  json.set("config", deployment.is_as_shipped ? nullptr : JsonOutput(deployment.config));
  return json.set("ladder", ladder).set("refusals", deployment.refusals);
}

void print_deployment(const ClblastDeployment& deployment) {
  for (const std::string& refusal : deployment.refusals) fmt::print("Not deployed: {}\n", refusal);
  if (deployment.ladder.empty()) return;
  if (deployment.is_as_shipped) {
    fmt::print(
        "Deployed: nothing; no tuned set beats CLBlast's own without losing on some shape\n");
    return;
  }
  const auto speedup = [](const ClblastDeployment::Rung& rung) {
    return rung.shipped_ms / rung.time_ms;
  };
  const auto [least, most] = std::ranges::minmax(deployment.ladder, {}, speedup);
  fmt::print(
      "Deployed: {}\n  {:.2f}x to {:.2f}x as fast as shipped on {} shapes; ocltune export "
      "writes it for applications\n",
      to_text(deployment.config), speedup(least), speedup(most), deployment.ladder.size());
}

}  // namespace ocltune::cli
