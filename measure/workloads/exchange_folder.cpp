#include "ocltune/measure/workloads/exchange_folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "ocltune/base/child.hpp"
#include "ocltune/base/command_template.hpp"
#include "ocltune/base/npy.hpp"
#include "ocltune/measure/workloads/fills.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

/// Inputs get this time, which tells an in-place buffer that was rewritten from one that was not.
const fs::file_time_type long_ago =
    fs::file_time_type::clock::from_sys(std::chrono::system_clock::time_point());

/// The sizes, and the defines that are the same in every configuration.
Scope fixed_values(const WorkloadContext& context) {
  const Plan& plan = context.problem.plan;
  const Scope scope = full_scope(plan.space, context.constants, context.default_config);
  const std::set<std::string> tuned = tuned_names(plan);
  Scope values = context.sizes;
  for (const Define& define : plan.space.defines) {
    const Value& value = scope.at(define.name);
    if (!tuned.contains(define.name) && value.is_number()) values[define.name] = value;
  }
  return values;
}

/// Every language's generator takes one of this size.
std::uint64_t short_seed(const WorkloadContext& context) {
  return context.seed % (std::uint64_t{1} << 31);
}

std::string sizes_json(const Scope& sizes) {
  std::vector<std::string> members;
  for (const auto& [name, value] : sizes) {
    members.push_back(fmt::format("\"{}\": {}", name, value.text()));
  }
  return fmt::format("{{{}}}\n", fmt::join(members, ", "));
}

}  // namespace

std::vector<ExchangedArray> initial_arrays(const KernelBuffers& buffers) {
  std::vector<ExchangedArray> arrays;
  for (const auto& [name, buffer] : buffers) {
    if (buffer.initial()) arrays.push_back({name, buffer, *buffer.initial()});
  }
  return arrays;
}

ExchangeFolder::ExchangeFolder(const std::vector<std::string>& command,
                               const std::vector<ExchangedArray>& arrays,
                               const WorkloadContext& context, const Config& config)
    : program_(fmt::format("'{}'", fmt::join(command, " "))) {
  if (context.problem.functions.names.contains(command.front())) {
    call(command.front(), arrays, context, config);
    return;
  }
  folder_.emplace();
  Scope holes = fixed_values(context);
  write_file(folder_->path() / "sizes.json", {sizes_json(holes)});
  for (const auto& [name, buffer, bytes] : arrays) {
    const ElementType type = buffer.spec().type;
    std::vector<std::size_t> shape = buffer.extent();
    if (bytes.size() != buffer.bytes()) shape = {bytes.size() / type.bytes()};
    if (type.lanes > 1) shape.push_back(type.stored_lanes());
    const fs::path file = folder_->path() / (name + ".npy");
    write_npy(file, type.scalar, shape, bytes);
    fs::last_write_time(file, long_ago);
  }
  holes.insert(config.begin(), config.end());
  holes.try_emplace("folder", folder_->path().string());
  holes.try_emplace("seed", short_seed(context));
  std::vector<std::string> arguments = fill_holes(command, holes);
  if (program_.find("{folder}") == std::string::npos) arguments.push_back(folder_->path());
  const ProgramResult result = run_program(arguments, context.problem.folder);
  if (result.wait_status != 0) {
    throw CommandFailed(fmt::format("{} failed: {}\n{}", program_,
                                    describe_exit(result.wait_status), result.errors));
  }
}

void ExchangeFolder::call(const std::string& function, const std::vector<ExchangedArray>& arrays,
                          const WorkloadContext& context, const Config& config) {
  FunctionCall request{function, config, fixed_values(context)};
  request.values.try_emplace("seed", short_seed(context));
  for (const auto& [name, buffer, bytes] : arrays) {
    const bool is_initial = buffer.initial() && buffer.initial()->data() == bytes.data();
    request.arrays[name] = is_initial ? buffer.initial()->shared() : Bytes::shared_copy(bytes);
  }
  FunctionResult result = context.problem.functions.call(request);
  if (result.values.contains("cannot")) throw SizesSkipped(result.values.at("cannot").word());
  if (result.values.contains("is_right") && !result.values.at("is_right").truth()) {
    throw CommandFailed(function + " rejects the outputs");
  }
  program_ = function;
  returned_ = std::move(result.arrays);
}

Bytes ExchangeFolder::take(const KernelBuffer& buffer, std::size_t leading_bytes) const {
  if (!folder_) {
    return at_place(program_, [&] {
      return fitted(returned_.at(buffer.spec().name), buffer.spec(),
                    {buffer.bytes(), leading_bytes});
    });
  }
  const std::string name = buffer.spec().name + ".npy";
  const fs::path file = folder_->path() / name;
  if (!fs::exists(file) || fs::last_write_time(file) == long_ago) {
    throw Error(program_ + " did not write " + name + " into the folder that it was given");
  }
  return at_place(name + " from " + program_, [&] {
    const std::string bytes = read_bytes(file, 8 * buffer.bytes() + mebibyte);
    return fitted(npy_elements(bytes, buffer.spec().type.scalar), buffer.spec(),
                  {buffer.bytes(), leading_bytes});
  });
}

}  // namespace ocltune
