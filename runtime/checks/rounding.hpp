#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ocltune/runtime/output.hpp"

namespace ocltune {

// A right result can differ from the reference by as much as the reference itself moves when its
// inputs are nudged in their last places. These functions measure that, element by element.

/// The real numbers that go into a run.
class RealInputs {
 public:
  void add(Scalar scalar, std::string_view bytes);
  bool empty() const { return count_ == 0; }
  /// The terms that each of so many results may sum.
  double terms_of_each(std::size_t results) const;

  /// The data with each real number off by a random, small share of itself. The share grows with
  /// the terms that each of `results` may sum, as their rounding error does.
  std::string nudged(Scalar scalar, std::string bytes, std::size_t results,
                     std::uint64_t seed) const;
  /// The most that is ever put down to rounding. Without it, a chaotic kernel would excuse
  /// anything.
  double most_rounding(const Output& output) const;

 private:
  std::size_t count_ = 0;
  double sum_of_squares_ = 0;
};

/// Raises each scalar's `rounding`, up to `most`, by how far `nudged` has moved from `plain`. Of
/// both, only `actual` and `initial` are read.
void add_rounding(const Output& plain, const Output& nudged, double most,
                  std::vector<double>& rounding);

/// The real numbers in `bytes`, each multiplied by `factor`.
std::string scaled(Scalar scalar, std::string bytes, double factor);

/// A long running sum rounds its small terms away, so it errs to one side, and a nudge hardly moves
/// it. Scaling the inputs does. This raises `rounding` by how far that has moved each result that
/// grows with a power of the inputs. `halved` ran on half of the inputs, which rounds alike and so
/// tells the power; `shrunk` ran on `factor` times the inputs.
void add_bias(const Output& plain, const Output& halved, const Output& shrunk, double factor,
              double most, std::vector<double>& rounding);

/// Rounding error takes few values, so an element of it can stay put in every run by chance. One
/// that did gets the mean of those of its magnitude, if most of them have moved.
void share_rounding(const Output& output, std::vector<double>& rounding);

}  // namespace ocltune
