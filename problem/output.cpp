#include "ocltune/problem/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "ocltune/base/statistics.hpp"

namespace ocltune {
namespace {

constexpr std::size_t wrong_elements_shown = 5;

/// One side of an output, scalar by scalar.
class Scalars {
 public:
  Scalars(const Output& output, std::string_view bytes)
      : bytes_(bytes), poison_(output.poison), type_(output.type), width_(size_of(type_.scalar)) {}

  std::size_t size() const { return bytes_.size() / width_; }
  bool is_padding(std::size_t index) const { return type_.lanes == 3 && index % 4 == 3; }
  std::string_view bytes(std::size_t index) const { return bytes_.substr(index * width_, width_); }
  bool is_unwritten(std::size_t index) const { return bytes(index) == poison_; }
  double number(std::size_t index) const {
    return load_number(type_.scalar, &bytes_[index * width_]);
  }
  std::string text(std::size_t index) const {
    if (is_unwritten(index)) return "unwritten";
    return fmt::format("{:.{}g}", number(index), width_ == 8 || !is_real(type_.scalar) ? 19 : 8);
  }

 private:
  std::string_view bytes_;
  std::string_view poison_;
  ElementType type_;
  std::size_t width_;
};

/// A median, so that a few huge elements cannot hide errors in the others.
double typical_magnitude(const Scalars& expected) {
  const std::size_t stride = expected.size() / 4096 | 1;
  std::vector<double> magnitudes;
  for (std::size_t index = 0; index < expected.size(); index += stride) {
    const double magnitude = std::abs(expected.number(index));
    if (std::isnormal(magnitude) && !expected.is_padding(index)) magnitudes.push_back(magnitude);
  }
  // Where half the elements are a sentinel such as FLT_MAX, the median would excuse anything.
  std::erase_if(magnitudes, [](double magnitude) { return magnitude >= 1e20; });
  if (magnitudes.empty()) return 0;
  std::ranges::sort(magnitudes);
  const double middle = median(magnitudes);
  // A sizeable group of small elements counts too, unless it is the others' rounding noise.
  return std::clamp(10 * magnitudes[magnitudes.size() / 10], middle / 100, middle);
}

Tolerance tolerance_for(const Output& output, const Scalars& expected) {
  const Scalar scalar = output.type.scalar;
  if (output.tolerance) return *output.tolerance;
  if (!is_real(scalar)) return {};
  const double relative = scalar == Scalar::f16 ? 1e-2 : scalar == Scalar::f32 ? 2e-4 : 1e-10;
  // A sum that cancels to almost nothing keeps the rounding error of its neighbours.
  return {relative * typical_magnitude(expected), relative};
}

bool agrees(const Scalars& actual, const Scalars& expected, std::size_t index, Scalar scalar,
            const Tolerance& tolerance) {
  if (actual.bytes(index) == expected.bytes(index) || expected.is_padding(index)) return true;
  if (!is_real(scalar) && tolerance.absolute == 0 && tolerance.relative == 0) return false;
  const double got = actual.number(index);
  const double wanted = expected.number(index);
  if (std::isnan(wanted)) {
    return std::isnan(got) && !expected.is_unwritten(index) && !actual.is_unwritten(index);
  }
  return std::isfinite(wanted) &&
         std::abs(got - wanted) <=
             std::max(tolerance.absolute, tolerance.relative * std::abs(wanted));
}

}  // namespace

std::optional<std::string> find_mismatch(const Output& output) {
  if (output.actual.size() < output.expected.size()) {
    return fmt::format("'{}' holds {} bytes, but the reference gives {}", output.name,
                       output.actual.size(), output.expected.size());
  }
  if (output.actual.starts_with(output.expected)) return std::nullopt;
  const Scalars actual(output, output.actual);
  const Scalars expected(output, output.expected);
  const Tolerance tolerance = tolerance_for(output, expected);
  std::size_t wrong = 0;
  std::string examples;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (agrees(actual, expected, index, output.type.scalar, tolerance)) continue;
    if (++wrong > wrong_elements_shown) continue;
    const std::size_t lanes = output.type.stored_lanes();
    examples += fmt::format("\n  {}[{}]{} is {}, expected {}", output.name, index / lanes,
                            lanes > 1 ? fmt::format(".s{:x}", index % lanes) : "",
                            actual.text(index), expected.text(index));
  }
  if (wrong == 0) return std::nullopt;
  return fmt::format("'{}' is wrong in {} of {} elements:{}", output.name, wrong, expected.size(),
                     examples);
}

void add_deviation(const Output& output, Deviation& deviation) {
  const Scalars actual(output, output.actual);
  const Scalars expected(output, output.expected);
  // Relative to an element near zero, any rounding error would be huge.
  const double floor = std::max(1e-3 * typical_magnitude(expected), 1e-300);
  for (std::size_t index = 0; index < std::min(actual.size(), expected.size()); ++index) {
    const double absolute = std::abs(actual.number(index) - expected.number(index));
    if (!std::isfinite(absolute) || expected.is_padding(index)) continue;
    const double relative = absolute / std::max(std::abs(expected.number(index)), floor);
    const auto count = static_cast<double>(++deviation.elements);
    deviation.max_absolute = std::max(deviation.max_absolute, absolute);
    deviation.max_relative = std::max(deviation.max_relative, relative);
    deviation.mean_absolute += (absolute - deviation.mean_absolute) / count;
    deviation.mean_relative += (relative - deviation.mean_relative) / count;
  }
}

bool proves_nothing(const Output& output) {
  const Scalars expected(output, output.expected);
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (expected.is_padding(index)) continue;
    if (!expected.is_unwritten(index) && !std::isnan(expected.number(index))) return false;
  }
  return true;
}

}  // namespace ocltune
