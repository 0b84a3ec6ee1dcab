#include "ocltune/kernels/clblast/library.hpp"

#include <clblast.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ocltune/device/failure.hpp"
#include "ocltune/kernels/clblast/shortcuts.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::blas {
namespace {

using clblast::StatusCode;
using Parameters = std::unordered_map<std::string, std::size_t>;

std::vector<std::string> groups_of(const Routine& routine) {
  std::vector<std::string> groups;
  for (const Kernel& kernel : routine.kernels) groups.emplace_back(kernel.name);
  if (routine.has_threshold) groups.emplace_back(threshold_group);
  if (routine.copies != nullptr)
    std::ranges::move(groups_of(*routine.copies), std::back_inserter(groups));
  return groups;
}

void require_success(StatusCode code, const std::string& group) {
  if (code == StatusCode::kSuccess) return;
  throw Error(fmt::format("CLBlast refuses the parameters of {}, with status {}", group,
                          static_cast<int>(code)));
}

Parameters retrieve(const std::string& group, cl_device_id device, int precision) {
  Parameters parameters;
  require_success(
      clblast::RetrieveParameters(device, group, clblast::Precision{precision}, parameters), group);
  return parameters;
}

template <typename Real>
StatusCode call_in(const Call& call, const Buffers& buffers, cl_command_queue queue) {
  using clblast::Transpose;
  const auto layout = call.row_major ? clblast::Layout::kRowMajor : clblast::Layout::kColMajor;
  const Transpose a_form = call.a_transposed ? Transpose::kYes : Transpose::kNo;
  const Transpose b_form = call.b_transposed ? Transpose::kYes : Transpose::kNo;
  const auto alpha = static_cast<Real>(call.alpha);
  const auto beta = static_cast<Real>(call.beta);
  const View a = call.a();
  const View b = call.b();
  const View c = call.c();
  switch (call.function) {
    case Function::gemv:
      return clblast::Gemv(layout, a_form, call.a_transposed ? call.k : call.m,
                           call.a_transposed ? call.m : call.k, alpha, buffers.a, a.offset,
                           a.stride, buffers.b, b.offset, b.stride, beta, buffers.c, c.offset,
                           c.stride, &queue);
    case Function::copy:
      return clblast::Omatcopy(layout, a_form, call.a_transposed ? call.k : call.m,
                               call.a_transposed ? call.m : call.k, alpha, buffers.a, a.offset,
                               a.stride, buffers.c, c.offset, c.stride, &queue);
    case Function::syrk:
      return clblast::Syrk(layout, clblast::Triangle::kLower, a_form, call.m, call.k, alpha,
                           buffers.a, a.offset, a.stride, beta, buffers.c, c.offset, c.stride,
                           &queue);
    case Function::gemm_batched:
      return clblast::GemmBatched(layout, a_form, b_form, call.m, call.n, call.k, &alpha, buffers.a,
                                  &a.offset, a.stride, buffers.b, &b.offset, b.stride, &beta,
                                  buffers.c, &c.offset, c.stride, 1, &queue);
    default:
      return clblast::Gemm(layout, a_form, b_form, call.m, call.n, call.k, alpha, buffers.a,
                           a.offset, a.stride, buffers.b, b.offset, b.stride, beta, buffers.c,
                           c.offset, c.stride, &queue);
  }
}

StatusCode make_call(const Call& call, int precision, const Buffers& buffers,
                     cl_command_queue queue) {
  const CompileShortcuts shortcuts(call.function);
  return precision == 32 ? call_in<float>(call, buffers, queue)
                         : call_in<double>(call, buffers, queue);
}

const char* name_of(Function function) {
  constexpr std::array names = {"Gemm", "Gemv", "Syrk", "GemmBatched", "Omatcopy"};
  return names.at(static_cast<std::size_t>(function));
}

}  // namespace

std::string Call::text() const {
  return fmt::format("{} {}x{}x{} {} {}{} beta={} gap={}", name_of(function), m, n, k,
                     row_major ? "row-major" : "column-major", a_transposed ? 'T' : 'N',
                     b_transposed ? 'T' : 'N', beta, gap);
}

Config current_parameters(const Routine& routine, cl_device_id device, int precision) {
  Config config;
  for (const std::string& group : groups_of(routine)) {
    for (const auto& [name, value] : retrieve(group, device, precision)) config[name] = value;
  }
  return config;
}

void override_parameters(const Routine& routine, cl_device_id device, int precision,
                         const Config& config) {
  for (const std::string& group : groups_of(routine)) {
    Parameters parameters = retrieve(group, device, precision);
    for (auto& [name, value] : parameters) {
      if (config.contains(name)) value = size_in(config, name.c_str());
    }
    require_success(
        clblast::OverrideParameters(device, group, clblast::Precision{precision}, parameters),
        group);
  }
  set_copy_parameters(current_parameters(copy_routine(), device, precision));
}

/// CLBlast builds the program before it looks at the sizes.
void compile(Function function, int precision, cl_command_queue queue) {
  const StatusCode code = make_call({.function = function, .m = 0}, precision, {}, queue);
  if (code == StatusCode::kInvalidDimension) return;
  throw Failure(Status::compile_error, fmt::format("CLBlast cannot build {}: status {}",
                                                   name_of(function), static_cast<int>(code)));
}

void enqueue(const Call& call, int precision, const Buffers& buffers, cl_command_queue queue) {
  const StatusCode code = make_call(call, precision, buffers, queue);
  if (code == StatusCode::kSuccess) return;
  throw Failure(Status::launch_error, fmt::format("CLBlast ends with status {} in {}",
                                                  static_cast<int>(code), call.text()));
}

void release_programs() { clblast::ClearCache(); }

}  // namespace ocltune::blas
