#include "ocltune/store/study.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <utility>

#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/identity.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/store/migrations.hpp"

namespace ocltune {
namespace {

void add_version_1_key(const Problem& problem, Study& study) {
  const Plan& plan = problem.plan;
  auto& [version, head, tail] = study.version_1;
  version = version_1_of(problem.workload, source_hash(problem.source), plan);
  head = version + content_hash(plan.name) + content_hash(problem.source) +
         content_hash(problem.description);
  if (!problem.folder.empty()) tail = content_hash("") + content_hash(problem.fingerprints);
  tail += data_hashes(problem);
  if (!problem.default_is_reference || !plan.stated_default) return;
  const char* separator = "";
  for (const auto& [name, value] : *plan.stated_default) {
    tail += std::exchange(separator, " ") + name + "=" + value.text();
  }
}

/// Version 1 took the device's name whole.
std::string version_1_identity(const DeviceInfo& device) {
  return device.identity().replace(device.platform.size() + device.vendor.size() + 2,
                                   without_kernel_release(device.name).size(), device.name);
}

}  // namespace

std::string now_text() {
  const auto now = std::chrono::system_clock::now();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(now)),
                     now.time_since_epoch() / std::chrono::milliseconds(1) % 1000);
}

BestEntry blank_entry(const Problem& problem, const DeviceInfo& device) {
  const std::optional<GeneratedSource>& generated = problem.plan.generated;
  BestEntry entry{.plan = problem.plan,
                  .source_hash = generated ? generated->original_hash : source_hash(problem.source),
                  .objective = goal_text(problem),
                  .device = device,
                  .measured_at = now_text(),
                  .outputs_checked = problem.outputs_checked,
                  .identity = identity_of(problem),
                  .requirement = requirement_text(problem)};
  if (!problem.file.empty()) entry.problem_files = {problem.file};
  return entry;
}

ProblemKey key_of(const BestEntry& entry) {
  return {problem_id(entry), code_id(entry),
          entry.identity.input_hash + entry.identity.program_hash};
}

Study study_of(const Problem& problem, const DeviceInfo& device) {
  Study study{.name = problem.plan.name,
              .version = content_hash(problem.workload + source_hash(problem.source) +
                                      launch_hash(problem.plan)),
              .sizes = problem.plan.sizes,
              .device = device,
              .problem = key_of(blank_entry(problem, device))};
  // A trial is a measurement, so more counts than for a best: a built-in problem's input, and the
  // exact source, as even a blank line changes __LINE__.
  std::string parts = problem.folder.empty() ? data_hashes(problem) : "";
  for (const std::string& part :
       {study.problem.id, study.problem.input, problem.source, problem.fingerprints,
        to_text(study.sizes), device.identity(), device.driver}) {
    parts += content_hash(part);
  }
  if (!problem.outputs_checked) parts += "unchecked";
  if (problem.cold_cache) parts += "cold";
  study.key = content_hash(parts);
  std::string checks;
  for (const Scope& sizes : problem.check_sizes) checks += to_text(sizes) + ";";
  // What earlier versions verified has not passed the varied poison, nor today's comparison.
  if (problem.derives_sizes) checks += "poison";
  if (!checks.empty()) study.checks += std::stoll(content_hash(checks).substr(0, 15), nullptr, 16);
  if (problem.outputs_checked) add_version_1_key(problem, study);
  return study;
}

bool is_same_study(const Study& stored, const Study& own) {
  if (stored.key == own.key) return true;
  return stored.version == own.version_1.version &&
         stored.device.identity() == own.device.identity() &&
         stored.key == content_hash(own.version_1.head + content_hash(to_text(own.sizes)) +
                                    content_hash(version_1_identity(stored.device)) +
                                    content_hash(own.device.driver) + own.version_1.tail);
}

}  // namespace ocltune
