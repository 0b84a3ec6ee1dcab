#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/json_object.hpp"

namespace ocltune {

/// Translates T1, the problem format of Kernel Tuner and KTT, to the keys of a problem file.
/// Everything here throws Error, naming the T1 key.
bool is_t1(const Json& json);

/// T1 allows any further keys, and its writers add many.
JsonObject t1_object(const Json& json, const std::string& place);
/// Those of the list under `key`, if there is one.
std::vector<JsonObject> t1_objects(const JsonObject& owner, const std::string& key);

struct T1Space {
  /// "parameters", "constraints" and "default".
  Json keys;
  /// Each parameter's list of values.
  Scope lists;
};
T1Space translate_t1_space(const JsonObject& file);

/// The stated one, or else that of the file.
std::string t1_name(const JsonObject& file, const std::filesystem::path& origin);
void read_t1_budget(const JsonObject& file, Problem& problem);

/// "source", "options", "buffers" and "launches".
Json translate_t1_kernel(const JsonObject& file, const Scope& lists,
                         const std::filesystem::path& folder);

/// What the parts of a KernelSpecification share.
struct T1Kernel {
  JsonObject object;
  const Scope& lists;
  std::filesystem::path folder;
  /// The text of each item of ProblemSize.
  std::vector<std::string> problem_size;

  /// The text of an expression that gives a whole number from the parameters alone.
  std::string count(const Json& json, const std::string& place) const;
  /// The file that `key` of `owner` names, relative to `folder`.
  std::string find_file(const JsonObject& owner, const std::string& key) const;
};

/// Fills `buffers`, and gives the launch's arguments.
Json translate_t1_arguments(const T1Kernel& kernel, Json& buffers);

}  // namespace ocltune
