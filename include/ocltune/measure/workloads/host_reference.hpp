#pragma once

#include <map>
#include <span>
#include <string>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// The OpenCL scalar that a C++ type stands for.
template <typename Number>
  requires std::is_arithmetic_v<Number> && (!std::is_same_v<Number, bool>) && (sizeof(Number) <= 8)
constexpr Scalar scalar_of() {
  if (std::is_floating_point_v<Number>) return sizeof(Number) == 4 ? Scalar::f32 : Scalar::f64;
  const int doublings = (sizeof(Number) > 1) + (sizeof(Number) > 2) + (sizeof(Number) > 4);
  return static_cast<Scalar>(2 * doublings + std::is_unsigned_v<Number>);
}

/// A copy of each buffer as a run would find it. The lanes of vectors lie end to end.
class HostArrays {
 public:
  explicit HostArrays(Scope sizes) : sizes_(std::move(sizes)) {}
  void add(const std::string& name, Scalar scalar, std::string_view bytes);
  std::string& bytes(const std::string& name, Scalar scalar);

  /// The tuned size, or the one that is being checked.
  std::size_t size(const std::string& name) const;
  /// Throws Error for an unknown name, or another type than the buffer's.
  template <typename Number>
  std::span<Number> array(const std::string& name) {
    std::string& data = bytes(name, scalar_of<std::remove_const_t<Number>>());
    return {reinterpret_cast<Number*>(data.data()), data.size() / sizeof(Number)};
  }

 private:
  Scope sizes_;
  std::map<std::string, std::pair<Scalar, std::string>> arrays_;
};

/// Writes the right results into the outputs' arrays.
using ReferenceFunction = std::function<void(HostArrays&)>;

/// Buffers and launches that are checked against a function of this program. It runs in the
/// workers, so pass the result to serve_if_worker() as well as to ProblemBuilder::reference().
WorkloadType host_reference(std::string name, ReferenceFunction function);

/// Whether a configuration's outputs are right. Each output's array holds what the run left there.
/// "NAME.before" is its fill, and "NAME.expected" the reference's result, where there is one.
using VerifyFunction = std::function<bool(HostArrays&, const Config&)>;

/// Buffers and launches whose outputs a function of this program judges, in place of the
/// comparison. Pass the result to serve_if_worker() as well as to ProblemBuilder::verify().
WorkloadType host_verify(std::string name, VerifyFunction verify,
                         ReferenceFunction reference = nullptr);

}  // namespace ocltune
