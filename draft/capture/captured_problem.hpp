#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ocltune/draft/capture/samples.hpp"
#include "ocltune/runtime/json.hpp"

namespace ocltune::capture {

/// How outputs are held to what the program's launch wrote.
enum class Comparison {
  exact,
  /// Real numbers get their usual tolerance.
  close,
  /// The kernel does not repeat itself, so nothing can be checked, and nothing is tuned.
  none,
};

/// All that goes into the problem file of one kernel, at one launch shape or several.
struct CapturedProblem {
  /// That of the first sample.
  LaunchRecord record;
  KernelTraits traits;
  Samples samples;
  /// The hash of the program's source, then those of its binaries.
  std::vector<std::string> programs;
  /// Relative to the problem file.
  std::string source_file;
  /// With its includes inlined.
  std::string source;
  std::string options;
  bool wants_variants = true;

  /// These hold the index of each region's first argument.
  std::set<std::size_t> outputs;
  /// Outputs that held their results before the launch. They get no fill, so that they are
  /// poisoned.
  std::set<std::size_t> unfilled;
  /// Outputs in which atomics decide the order.
  std::set<std::size_t> unordered;
  Comparison comparison = Comparison::exact;
  /// Why it gets no parameters, if it gets none.
  std::string not_tuned;
};

/// A buffer's content, which the recording holds as raw bytes, and the problem as a NumPy array.
struct DataFile {
  std::string raw_name;
  Scalar scalar;

  /// Relative to the problem file: "data/HASH-float.npy".
  std::string path() const;
};

/// The parts of the problem file that follow from the launches alone.
struct LaunchDescription {
  Json sizes = Json::object();
  Json buffers = Json::object();
  /// As the program enqueues it.
  Json launch = Json::object();
  Json samples = Json::array();
  /// As in CapturedLaunch.
  std::set<std::string> exact;
  Json extents = Json::array();
  std::vector<DataFile> data_files;
};

/// Throws Error, with the reason, for an argument that a problem file cannot state.
LaunchDescription describe_launches(const CapturedProblem& problem);

/// "relax-512x512", or "relax-3-sizes".
std::string file_stem(const CapturedProblem& problem);
/// The name in the store: the stem, and a hash of all that `exec` knows the launch by.
std::string problem_name(const CapturedProblem& problem);
std::string problem_text(const CapturedProblem& problem);

}  // namespace ocltune::capture
