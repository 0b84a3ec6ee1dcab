#include "ocltune/store/study.hpp"

#include <utility>

#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune {

Study study_of(const Problem& problem, const DeviceInfo& device) {
  const Plan& plan = problem.plan;
  const std::string version =
      content_hash(problem.workload + source_hash(problem.source) + launch_hash(plan));
  std::string parts = version;
  // The exact source counts here: even a blank line changes __LINE__.
  for (const std::string& part : {plan.name, problem.source, problem.description,
                                  to_text(plan.sizes), device.identity(), device.driver}) {
    parts += content_hash(part);
  }
  if (!problem.folder.empty()) parts += content_hash("") + content_hash(problem.fingerprints);
  for (const auto& [name, bytes] : problem.files) parts += content_hash(name) + content_hash(bytes);
  if (problem.default_is_reference && plan.stated_default) {
    // Unlike to_text(), this never quotes a word, so that stored keys stay valid.
    const char* separator = "";
    for (const auto& [name, value] : *plan.stated_default) {
      parts += std::exchange(separator, " ") + name + "=" + value.text();
    }
  }
  std::string checks;
  for (const Scope& sizes : problem.check_sizes) checks += to_text(sizes) + ";";
  const std::int64_t digest =
      checks.empty() ? 0 : std::stoll(content_hash(checks).substr(0, 15), nullptr, 16);
  return {content_hash(parts), plan.name, version, plan.sizes, device, 1 + digest};
}

}  // namespace ocltune
