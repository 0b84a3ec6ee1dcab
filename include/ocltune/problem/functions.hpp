#pragma once

#include <functional>
#include <set>
#include <string>

#include "ocltune/base/bytes.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune {

struct FunctionCall {
  std::string function;
  /// The configuration that the call is about, if any.
  Config config;
  /// Sizes, a seed or a time.
  Scope values;
  NamedBytes arrays;
};

struct FunctionResult {
  /// An objective gives `score`, and a check `is_right`. In `cannot`, a function may say why it
  /// does not work at the call's sizes.
  Scope values;
  NamedBytes arrays;
};

/// Code that only the process that tunes can run, such as a Python function. A command or an
/// objective that consists of one of the names stands for that function.
struct Functions {
  std::set<std::string> names;
  /// It runs on the thread that tunes, and never during a timing on the CPU. What it throws ends
  /// the tuning. In a worker, it sends the call to the coordinator and waits for the result.
  std::function<FunctionResult(const FunctionCall&)> call;
};

}  // namespace ocltune
