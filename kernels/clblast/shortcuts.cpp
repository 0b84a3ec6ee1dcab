#include "ocltune/kernels/clblast/shortcuts.hpp"

#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "ocltune/measure/worker/worker.hpp"

namespace ocltune::blas {
namespace {

thread_local std::optional<Function> function_under_way;
thread_local Config copy_parameters;

template <typename Signature>
Signature* next_definition(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(RTLD_NEXT, name));
}

/// A worker has one problem, and so one precision. Each function has its own version of these.
cl_program first_program_with(std::string_view kernel, cl_program program) {
  if (!kernel.starts_with("Copy") && !kernel.starts_with("Transpose")) return program;
  const bool is_fast = kernel.ends_with("Fast");
  const char* prefix =
      kernel.starts_with("Copy") ? (is_fast ? "COPY_" : "PAD_") : (is_fast ? "TRA_" : "PADTRA_");
  Config own = copy_parameters;
  std::erase_if(own, [&](const auto& parameter) { return !parameter.first.starts_with(prefix); });
  static std::map<std::tuple<Function, std::string, Config>, cl_program> programs;
  const auto [first, is_new] =
      programs.try_emplace({*function_under_way, prefix, std::move(own)}, program);
  if (is_new) clRetainProgram(program);
  return first->second;
}

}  // namespace

void set_copy_parameters(Config parameters) { copy_parameters = std::move(parameters); }

CompileShortcuts::CompileShortcuts(Function function) {
  if (is_worker()) function_under_way = function;
}

CompileShortcuts::~CompileShortcuts() { function_under_way.reset(); }

}  // namespace ocltune::blas

// The dynamic linker gives CLBlast these two in place of the OpenCL library's.
// They are weak, so that a program may have its own.

[[gnu::weak]] cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t size,
                                      void* value, size_t* size_needed) {
  using namespace ocltune::blas;
  static const auto next = next_definition<decltype(clGetProgramInfo)>("clGetProgramInfo");
  if (!function_under_way || (what != CL_PROGRAM_BINARY_SIZES && what != CL_PROGRAM_BINARIES)) {
    return next(program, what, size, value, size_needed);
  }
  // CLBlast looks for the first size above zero, and writes past its list if there is none. The
  // one byte that it then provides is zero already.
  if (what == CL_PROGRAM_BINARY_SIZES && value != nullptr) {
    std::fill_n(static_cast<size_t*>(value), size / sizeof(size_t), 1);
  }
  if (size_needed != nullptr) *size_needed = sizeof(size_t);
  return CL_SUCCESS;
}

[[gnu::weak]] cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
  using namespace ocltune::blas;
  static const auto next = next_definition<decltype(clCreateKernel)>("clCreateKernel");
  return next(function_under_way ? first_program_with(name, program) : program, name, code);
}
