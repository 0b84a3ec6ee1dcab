#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

struct BoundArgument {
  const Argument& declared;
  /// The buffer that the declared name refers to, after any swaps.
  std::string buffer;
  /// A scalar's or vector's bytes.
  std::string value;
  std::size_t local_bytes = 0;
  /// A sub-buffer's place, in elements. Without a count it takes the rest.
  std::size_t offset = 0;
  std::optional<std::size_t> count;
};

/// A step with its expressions evaluated.
struct Launch {
  const Step& step;
  std::vector<BoundArgument> args;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::vector<std::size_t> offset;
};

/// With `launch` alone, a walk is a survey that needs no device and ends soon: a `while` loop makes
/// one pass, a long `for` loop some evenly spaced ones, and steps that use a number read from a
/// buffer are left out.
struct LaunchVisitor {
  std::function<void(const Launch&)> launch;
  /// These two come before and after each pass of a `while` loop.
  std::function<void(const std::string& buffer)> clear;
  std::function<bool(const std::string& buffer)> is_set;
  std::function<Value(const std::string& buffer, std::size_t index)> read;
  /// Comes before each pass of any loop.
  std::function<void(const Step& loop)> pass;
};

/// Which buffer each name refers to.
class BufferNames {
 public:
  const std::string& resolve(const std::string& name) const;
  void swap(const std::string& first, const std::string& second);

 private:
  std::map<std::string, std::string> swapped_;
};

/// Visits the launches that `when` chooses, in order, pass by pass. One with an empty range is left
/// out. Returns what the names refer to in the end. Throws Error for a bad expression.
BufferNames walk_launches(const std::vector<Step>& steps, Scope scope,
                          const LaunchVisitor& visitor);
/// The same, leaving the steps' variables in `scope`.
BufferNames walk_steps(std::span<const Step> steps, Scope& scope, const LaunchVisitor& visitor);

/// Calls `visit` with every step, chosen or not, and a path such as "launches[1].launches[0]".
void for_each_step(const std::vector<Step>& steps, const std::string& place,
                   const std::function<void(const Step&, const std::string&)>& visit);

/// A step's own expressions, without those of its body.
std::vector<Expression> expressions_of(const Step& step);

/// A whole number that is not negative.
std::size_t evaluate_count(const Expression& expression, const Scope& scope);

/// Why the device cannot take a launch of this shape, if it cannot.
std::optional<std::string> launch_obstacle(const std::vector<std::size_t>& global,
                                           const std::vector<std::size_t>& local,
                                           std::size_t local_bytes, const DeviceInfo& device);

}  // namespace ocltune
