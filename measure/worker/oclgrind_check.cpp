#include "ocltune/measure/worker/oclgrind_check.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "ocltune/base/files.hpp"
#include "ocltune/measure/worker/simulation.hpp"
#include "ocltune/measure/worker/simulation_sizes.hpp"
#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/problem/problem_checks.hpp"

namespace ocltune {
namespace {

using End = SimulationResult::End;
using Kind = Finding::Kind;

/// Limits on CPU time: for a look at a stated size, at a small size, and where the verdict rests on
/// one simulation.
constexpr double glance_seconds = 0.15;
constexpr double small_seconds = 2;
constexpr double decisive_seconds = 4;
/// For all simulations of one configuration, but not those of the reference.
constexpr double total_seconds = 12;
/// With more, only some work-groups are run.
constexpr double most_work_items = 16'384;
constexpr double most_elements = 65'536;
constexpr double most_bytes_at_a_glance = 128 * mebibyte;

/// To find races, Oclgrind takes 48 bytes for each byte of the buffers.
double most_bytes_with_races() {
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min<double>(48 * mebibyte, memory / 200);
}

double children_cpu_seconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec);
}

bool has_like(const std::vector<Finding>& findings, const Finding& finding) {
  return std::ranges::any_of(findings, [&](const Finding& one) { return one.is_like(finding); });
}

/// A simulation, with those of its findings that can be trusted.
struct Outcome : SimulationResult {
  Simulation simulation;
};

class OclgrindCheck {
 public:
  OclgrindCheck(const Setup& setup, const WorkloadType& type, const Request& request)
      : problem_(setup.problem),
        type_(type),
        config_(request.configs.front()),
        default_config_(request.default_config),
        constants_(
            constants_of(problem_.plan.sizes, {.properties = setup.device_properties.value()})),
        sizes_(problem_, constants_, config_) {
    reply_.trial.config = config_;
  }

  Reply run() {
    if (passes_at_stated_sizes()) passes(look_closely());
    return reply_;
  }

 private:
  SimulationResult simulate(const Problem& problem, Simulation simulation) const {
    if (&problem == &problem_) {
      const double left_seconds = total_seconds - (children_cpu_seconds() - seconds_before_);
      simulation.limit_seconds = std::clamp(left_seconds, glance_seconds, simulation.limit_seconds);
    }
    return ocltune::simulate(type_,
                             {.problem = problem,
                              .constants = constants_,
                              .default_config = default_config_,
                              .needs_reference = false},
                             simulation);
  }

  /// Oclgrind lacks some of the instructions that its optimiser makes, and its tracking of
  /// uninitialised values fails on some built-in functions.
  Outcome simulate_somehow(const Problem& problem, Simulation simulation) const {
    SimulationResult result = simulate(problem, simulation);
    for (const auto& [is_optimised, finds_uninitialised] :
         {std::pair(false, true), {true, false}, {false, false}}) {
      if (result.end != End::failed || (is_optimised && !result.findings.empty())) break;
      simulation.is_optimised = is_optimised;
      simulation.finds_uninitialised = finds_uninitialised;
      result = simulate(problem, simulation);
    }
    return {result, simulation};
  }

  Outcome look(const Simulation& simulation) const {
    Outcome outcome = simulate_somehow(problem_, simulation);
    if (simulation.is_sampled) {
      // Later kernels read what the skipped work-groups have not written, and may go anywhere.
      const std::string first =
          problem_.derives_sizes ? footprint(simulation.sizes).first_kernel : outcome.only_kernel;
      std::erase_if(outcome.findings, [&](const Finding& finding) {
        return finding.kernel != first && !(finding.kind == Kind::race && finding.in_local_memory);
      });
    }
    // The optimiser makes loads and uses of values that the source does not have.
    const auto is_certain = [](const Finding& finding) {
      return finding.kind == Kind::race && !finding.in_local_memory;
    };
    if (!outcome.simulation.is_optimised || std::ranges::all_of(outcome.findings, is_certain)) {
      return outcome;
    }
    Simulation as_written = outcome.simulation;
    as_written.is_optimised = false;
    as_written.limit_seconds *= 4;
    const SimulationResult second = simulate(problem_, as_written);
    std::erase_if(outcome.findings, [&](const Finding& finding) {
      return !is_certain(finding) && !has_like(second.findings, finding) &&
             (second.end == End::finished || finding.kind == Kind::uninitialised);
    });
    return outcome;
  }

  Footprint footprint(const Scope& sizes) const {
    return sizes_.footprint(sizes).value_or(Footprint{});
  }

  Outcome look_at(const Scope& sizes, double limit_seconds) const {
    const Footprint work = footprint(sizes);
    Simulation simulation{config_, sizes, limit_seconds};
    simulation.is_sampled = work.work_items > most_work_items || work.elements > most_elements;
    simulation.finds_races = work.bytes <= most_bytes_with_races();
    Outcome outcome = look(simulation);
    if (outcome.end != End::out_of_time || !outcome.findings.empty() || simulation.is_sampled ||
        work.work_groups <= 2) {
      return outcome;
    }
    simulation.is_sampled = true;
    return look(simulation);
  }

  /// Most stray accesses lie in the first or the last work-group, and at these sizes only.
  bool passes_at_stated_sizes() {
    if (!problem_.derives_sizes) return true;
    std::vector<Scope> all = {problem_.plan.sizes};
    for (const Scope& changes : problem_.check_sizes) {
      all.push_back(with_sizes(problem_.plan.sizes, changes));
    }
    std::erase_if(all, [&](const Scope& sizes) {
      const std::optional<Footprint> work = sizes_.footprint(sizes);
      return !work || work->bytes > most_bytes_at_a_glance;
    });
    std::ranges::sort(all, {}, [&](const Scope& sizes) { return footprint(sizes).bytes; });
    for (const Scope& sizes : all) {
      const Footprint work = footprint(sizes);
      const bool is_tiny = std::max(work.work_items, work.elements) <= most_work_items / 2;
      if (!is_tiny && work.first_kernel.empty()) break;
      const Outcome outcome = look({.config = config_,
                                    .sizes = sizes,
                                    .limit_seconds = glance_seconds,
                                    .is_sampled = !work.first_kernel.empty(),
                                    .finds_races = is_tiny});
      if (!passes(outcome)) return false;
      if (outcome.end == End::out_of_time || outcome.end == End::failed) break;
    }
    return true;
  }

  /// Runs all work-groups where a small size allows it.
  Outcome look_closely() {
    const Scope& tuned = problem_.plan.sizes;
    Outcome outcome = look_at(sizes_.small(), small_seconds);
    if (outcome.end == End::out_of_time && outcome.findings.empty() &&
        sizes_.smallest() != outcome.simulation.sizes) {
      outcome = look_at(sizes_.smallest(), small_seconds);
    }
    // A sound kernel can go wrong at a size that it was not written for, so a finding has to show
    // again at one that it was. A race alone is no sign of such a size.
    const bool has_only_races = outcome.end == End::finished && !outcome.findings.empty() &&
                                std::ranges::count(outcome.findings, Kind::race, &Finding::kind) ==
                                    std::ssize(outcome.findings);
    const auto is_unusable = [&] {
      return outcome.end == End::failed || outcome.end == End::sizes_refused;
    };
    if (!outcome.findings.empty() || is_unusable()) {
      for (const Scope& sizes : {sizes_.of_same_divisibility(), tuned}) {
        if (sizes != outcome.simulation.sizes) {
          Outcome larger = look_at(sizes, decisive_seconds);
          const bool is_complete = larger.end == End::finished && !larger.simulation.is_sampled;
          if (is_complete || !has_only_races) outcome = std::move(larger);
        }
        if (!is_unusable()) break;
      }
    }
    if (outcome.end != End::finished) {
      reply_.not_sanitized = outcome.reason;
    } else if (!outcome.simulation.finds_races) {
      reply_.not_sanitized = "its buffers are too large to look for races, and cannot be smaller";
    }
    return outcome;
  }

  /// A reference that is no kernel has none. For a workload of its own, and where outputs are not
  /// compared, the default stands for the reference.
  std::vector<Finding> findings_of_reference(Simulation simulation) const {
    Problem reference = problem_;
    if (!problem_.default_is_reference && problem_.outputs_checked && problem_.derives_sizes) {
      reference.plan.launches =
          parse_kernel_description(problem_.description, problem_.plan.launches).reference;
      if (reference.plan.launches.empty()) return {};
    }
    simulation.config = default_config_;
    simulation.limit_seconds = decisive_seconds;
    return simulate_somehow(reference, simulation).findings;
  }

  bool passes(const Outcome& outcome) {
    if (outcome.findings.empty()) return true;
    const std::vector<Finding> shared = findings_of_reference(outcome.simulation);
    const Scope& sizes = outcome.simulation.sizes;
    for (const Finding& finding : outcome.findings) {
      if (has_like(shared, finding) || has_like(reported_, finding)) {
        if (!has_like(reported_, finding)) reply_.shared_findings.push_back(finding.text);
        reported_.push_back(finding);
        continue;
      }
      Trial& trial = reply_.trial;
      trial.status = finding.kind == Kind::stray_write ? Status::bad_write : Status::wrong_result;
      trial.detail =
          "Oclgrind" + (sizes.empty() ? "" : ", at " + to_text(sizes)) + ": " + finding.text;
      return false;
    }
    return true;
  }

  const Problem& problem_;
  const WorkloadType& type_;
  Config config_;
  Config default_config_;
  Scope constants_;
  SimulationSizes sizes_;
  double seconds_before_ = children_cpu_seconds();
  /// The findings that the reference has been seen to share.
  std::vector<Finding> reported_;
  Reply reply_;
};

}  // namespace

Reply check_with_oclgrind(const Setup& setup, const WorkloadType& type, const Request& request) {
  return OclgrindCheck(setup, type, request).run();
}

}  // namespace ocltune
