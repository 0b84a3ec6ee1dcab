#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocltune/space/shape.hpp"

namespace ocltune {

class JsonObject;
struct BufferSpec;
struct KernelDescription;

/// A check size with data files of its own.
struct Sample {
  /// A value for each of the problem's sizes.
  Scope sizes;
  /// Files, by the names of their buffers. Any other buffer keeps its fill.
  std::map<std::string, std::string> fills;
  /// For any other output, the reference says what is right.
  std::map<std::string, std::string> expects;
  /// Above zero, it is also a shape to tune for. The problem's own sizes weigh 1.
  double weight = 0;
};

/// The key `samples` of a problem file.
std::vector<Sample> read_samples(const JsonObject& file, const std::vector<BufferSpec>& buffers);

/// What to tune for: nothing, unless a sample has a weight.
std::vector<Shape> shapes_of(const std::vector<Sample>& samples, const Scope& own_sizes);

/// The description with the files of the sample that has these sizes, if there is one.
KernelDescription at_sample(KernelDescription description, const Scope& sizes);

}  // namespace ocltune
