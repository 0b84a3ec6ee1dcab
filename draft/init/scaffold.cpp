#include "ocltune/draft/scaffold.hpp"

#include <utility>

#include "ocltune/base/files.hpp"
#include "ocltune/draft/init/kernel_facts.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/problem/source/source_files.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/space_spec.hpp"
#include "ocltune/tuner/tuning/inspect.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

/// A CPU makes this many passes of a plain loop in some tens of milliseconds.
constexpr double first_steps = 1 << 24;
constexpr double longest_run_seconds = 0.5;
constexpr int most_shrinks = 3;

/// Runs the default once, and says in `scaffold` how that went. False if it took too long.
bool try_draft(const ProblemText& text, PoolSettings pool, Scaffold& scaffold) {
  pool.timeouts.run_seconds = pool.timeouts.run_seconds.value_or(6 * longest_run_seconds);
  scaffold.time_ms.reset();
  try {
    const Problem problem = parse_problem(text);
    const Inspection inspection = inspect(problem, {}, pool);
    const Trial& trial = inspection.trial;
    if (trial.status != Status::ok) {
      scaffold.failure = std::string(status_name(trial.status)) + ": " + trial.detail;
      return trial.status != Status::timeout;
    }
    scaffold.failure.clear();
    scaffold.time_ms = inspection.time_ms;
    if (problem.wants_variants)
      scaffold.variants = with_variants(problem, pool.device).kernels.at(0);
  } catch (const Error& error) {
    scaffold.failure = error.what();
  }
  return scaffold.time_ms.value_or(0) < 1000 * longest_run_seconds;
}

/// The text of the problem file, with sizes at which a run is short.
std::string draft_and_try(const std::string& source, const ScaffoldSettings& settings, Draft draft,
                          Scaffold& scaffold) {
  KernelFacts facts = read_kernel(source, settings, draft);
  for (const int parameter : facts.kernel.parameters) {
    const syntax::Variable& variable = facts.program.variables[parameter];
    if (!variable.type.is_integer()) continue;
    facts.integers[parameter] = variable.name + (is_identifier(variable.name) ? "" : "_");
  }
  KernelModel model(facts.program, facts.kernel, facts.integers);
  draft_launch(facts, model, draft);
  scaffold.kernel = draft.kernel;
  scaffold.other_kernels = draft.other_kernels;
  std::string text;
  double steps = first_steps;
  for (int shrinks = 0; shrinks <= most_shrinks; ++shrinks, steps /= 64) {
    Draft sized = draft;
    draft_sizes(facts, model, steps, sized);
    draft_arguments(facts, sized);
    const std::string before = std::exchange(text, draft_text(sized));
    if (text == before) continue;
    if (try_draft({scaffold.file, text, fs::absolute(scaffold.file).parent_path()}, settings.pool,
                  scaffold))
      break;
  }
  return text;
}

}  // namespace

Scaffold write_scaffold(const ScaffoldSettings& settings) {
  const fs::path file = settings.output.empty()
                            ? fs::path(settings.source).replace_extension(".json")
                            : settings.output;
  std::error_code unknown;
  if (fs::exists(fs::symlink_status(file, unknown))) {
    throw Error(file.string() + " exists; remove it, or name another file with -o");
  }
  const fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path(), unknown);
  if (!fs::is_directory(folder, unknown)) {
    throw Error("there is no folder " + folder.string() + "; create it");
  }
  const fs::path source_folder =
      fs::weakly_canonical(fs::absolute(settings.source).parent_path(), unknown);
  const std::string source_file =
      (source_folder / settings.source.filename()).lexically_proximate(folder);
  const std::string source = read_source(folder, {source_file}, settings.options);
  Scaffold scaffold{file};
  const Draft draft{
      .source_file = source_file, .options = settings.options, .rewrite = settings.rewrite};
  const std::string text = at_place(
      settings.source.string(), [&] { return draft_and_try(source, settings, draft, scaffold); });
  write_file(file, {text});
  for (std::size_t at = text.find(guess_mark); at != std::string::npos;
       at = text.find(guess_mark, at + 1)) {
    ++scaffold.guesses;
  }
  return scaffold;
}

}  // namespace ocltune
