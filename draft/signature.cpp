#include "ocltune/draft/signature.hpp"

#include <algorithm>
#include <cctype>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// A compiler stops after some twenty errors, so each build may show further macros.
constexpr int most_builds = 6;

/// Tells a macro from a mistyped variable. Kernel Tuner's users write block_size_x.
bool looks_like_macro(const std::string& name) {
  return is_identifier(name) && !is_predefined(name) &&
         (name.find("_size_") != std::string::npos || name.starts_with("loop_unroll_factor") ||
          std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; }));
}

/// Clang's wording, which nearly every OpenCL compiler shares.
void add_missing_macros(const std::string& log, Scope& macros) {
  const auto add = [&](const std::string& complaint, const Value& value) {
    for (std::size_t at = log.find(complaint); at != std::string::npos;
         at = log.find(complaint, at + 1)) {
      const std::size_t begin = at + complaint.size();
      const std::string name = log.substr(begin, log.find('\'', begin) - begin);
      if (looks_like_macro(name)) macros.try_emplace(name, value);
    }
  };
  add("unknown type name '", "float");
  add("undeclared identifier '", 8);
}

KernelSignature read_signature(const Value::List& fields) {
  KernelSignature kernel{fields.at(0).word()};
  for (const Value& size : fields.at(1).list()) kernel.required_group.push_back(size.integer());
  for (const Value& argument : fields.at(2).list()) {
    const Value::List& parts = argument.list();
    kernel.arguments.push_back({parts.at(0).word(), parts.at(1).word(),
                                static_cast<DeclaredArgument::Kind>(parts.at(2).integer()),
                                parts.at(3).truth(),
                                static_cast<std::size_t>(parts.at(4).integer())});
  }
  return kernel;
}

}  // namespace

CompiledSource ask_compiler(const std::string& source, const std::string& options,
                            const PoolSettings& settings) {
  PoolSettings one_worker = settings;
  one_worker.workers = 1;
  WorkerPool pool(
      {.plan = {.options = options}, .source = source, .workload = signature_workload_name},
      one_worker);
  CompiledSource compiled;
  Reply reply;
  for (int builds = 0; builds < most_builds; ++builds) {
    const Config tried = compiled.missing_macros;
    reply = pool.ask({.task = Request::Task::verify, .configs = {tried}});
    if (reply.trial.status != Status::compile_error) break;
    add_missing_macros(reply.trial.detail, compiled.missing_macros);
    if (compiled.missing_macros == tried) break;
  }
  const Trial& trial = reply.trial;
  const std::string guessed =
      trial.config.empty() ? "" : " (with the guess " + to_text(trial.config) + ")";
  if (trial.status == Status::compile_error) {
    throw Error("it does not build" + guessed +
                "; mend it, or give what it needs with --options:\n" + trial.detail);
  }
  if (trial.status != Status::ok) {
    throw Error("the OpenCL compiler of " + pool.device().name + " failed on it" + guessed + " (" +
                std::string(status_name(trial.status)) + "); try another --device:\n" +
                trial.detail);
  }
  for (const Value& kernel : reply.rounds.at(0).at(0).metrics.at("kernels").list()) {
    compiled.kernels.push_back(read_signature(kernel.list()));
  }
  return compiled;
}

}  // namespace ocltune
