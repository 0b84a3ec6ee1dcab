#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ocltune/draft/init/draft.hpp"
#include "ocltune/draft/init/kernel_model.hpp"
#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune {

/// A macro that is worth tuning.
struct Tunable {
  std::int64_t given = 0;
  /// Empty: some around `given`.
  std::set<std::int64_t> values;
  /// Why it is taken for one.
  std::string reason;
};

/// What is known of a kernel. Each step of a draft reads it and adds to it.
struct KernelFacts {
  syntax::Program program;
  syntax::Function kernel;
  std::map<std::string, Tunable> tunables;
  /// Macros that the source leaves undefined, and that are named like a problem's size.
  std::vector<std::string> size_macros;
  /// From reqd_work_group_size.
  std::vector<Polynomial> required_group;
  /// Every name in the source.
  std::set<std::string> names;

  /// The name in the problem file of each integer parameter, and those of them that are sizes.
  std::map<int, std::string> integers;
  std::vector<std::string> sizes;
  /// The elements, the work-items that take them, and the work-group's size along each axis.
  std::vector<Polynomial> elements;
  std::vector<Polynomial> range;
  std::vector<Polynomial> group;
  /// Whether the kernel ignores work-items past the end of every axis.
  bool is_checked = true;
  std::map<int, Access> accesses;
};

/// Whether the name, in lower case, holds one of `parts`.
bool name_holds(std::string name, std::initializer_list<std::string_view> parts);
bool is_size_name(std::string name);
std::string undefined_macro_comment(const std::string& name);
/// The value given to an integer parameter that is no size.
std::int64_t guessed_integer(const std::string& name);
/// The text with numbers in place of the parameters that are no sizes, and of the tunables if
/// `fixes_tunables`.
std::string expression_text(const KernelFacts& facts, const std::string& text, bool fixes_tunables);

struct ScaffoldSettings;

/// The steps, in order. The first finds the macros with which the source parses, and throws Error
/// if there are none.
KernelFacts read_kernel(const std::string& source, const ScaffoldSettings& settings, Draft& draft);
/// Parameters and the launch's ranges.
void draft_launch(KernelFacts& facts, KernelModel& model, Draft& draft);
/// The sizes are such that a run makes about `steps` passes of its innermost loop.
void draft_sizes(const KernelFacts& facts, const KernelModel& model, double steps, Draft& draft);
/// Throws Error for an argument that no problem file can give.
void draft_arguments(const KernelFacts& facts, Draft& draft);

}  // namespace ocltune
