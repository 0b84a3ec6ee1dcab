#pragma once

#include <string>
#include <vector>

#include "ocltune/kernels/clblast/call.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune::blas {

/// A configuration is passed to CLBlast as it is. So while another variant is measured, a kernel
/// has its parameters' first values, and those must form a valid set that compiles quickly.
struct Knob {
  const char* name;
  const char* values;
  /// Null: it always counts.
  const char* when = nullptr;
};

/// One of CLBlast's kernels, and the VARIANT in which it does the work.
struct Kernel {
  const char* name;
  const char* variant;
  std::vector<Knob> knobs;
  std::vector<const char*> constraints;
  std::vector<const char*> global;
  std::vector<const char*> local;
};

/// The parameter by which CLBlast chooses between two kernels: products with fewer multiplications
/// than its cube go to the routine's last kernel, and the others to its first.
constexpr const char* threshold_name = "XGEMM_MIN_INDIRECT_SIZE";
constexpr const char* threshold_group = "GemmRoutine";
/// Its cube fits 64 bits, and exceeds any product.
constexpr int endless_threshold = 1 << 20;

/// The VARIANT that leaves the choice of kernel to CLBlast, as its default does.
constexpr const char* any_variant = "auto";

/// All that the tuning of one routine needs to know of it.
struct Routine {
  const char* name;
  /// Without `precision`.
  Scope sizes;
  /// Gives the list of variants.
  const char* variants;
  std::vector<Kernel> kernels;
  bool has_threshold = false;
  const char* flops;
  const char* elements_moved;
  /// Sizes that differ by a multiple of this launch the same kernels on a CPU.
  std::size_t period;

  Call (*timed_call)(const Scope& sizes);
  std::vector<Scope> check_sizes;
  /// Other functions that take these kernels' parameters.
  std::vector<Function> siblings;
  /// The routine of the kernels that copy its operands, if it has any.
  const Routine* copies = nullptr;
  /// What is swept where no sizes are given. No deployed set may be slower there than CLBlast's
  /// own.
  std::vector<Shape> shapes;
  /// What a sweep may try, beside the kernels' own constraints. Null: anything.
  const char* sweep_constraint = nullptr;
  /// Further shapes, which would take too long on a CPU.
  std::vector<Shape> large_shapes;
};

const Routine& gemm_routine();
const Routine& gemv_routine();
const Routine& copy_routine();
/// Null if no routine has this name.
const Routine* find_routine(std::string_view name);

/// The device's property that holds what CLBlast ships for a parameter.
inline std::string shipped_property(const std::string& name) { return "device.shipped_" + name; }

inline std::size_t size_in(const Scope& scope, const char* name) {
  return static_cast<std::size_t>(scope.at(name).integer());
}

}  // namespace ocltune::blas
