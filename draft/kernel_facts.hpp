#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocltune/draft/draft.hpp"
#include "ocltune/draft/extents.hpp"
#include "ocltune/draft/signature.hpp"
#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// What the compiler and the text say of a kernel. Each step of a draft reads it and adds to it.
struct KernelFacts {
  KernelSignature signature;
  const std::vector<Definition>& definitions;
  KernelBody body;
  /// Integer arguments and macros that are the same in every configuration.
  Symbols constants;
  /// Macros worth tuning, with their defaults.
  std::map<std::string, std::int64_t> tunables;
  /// Macros that the source leaves undefined, and that are named like a problem's size.
  std::vector<std::string> size_macros;
  /// The problem's sizes.
  std::vector<std::string> sizes;
  /// How many items each axis of the launch covers.
  std::vector<Extents::Product> axes;
  /// For each axis, whether the kernel ignores work-items past its end.
  std::vector<bool> is_checked;
};

/// Whether the name, in lower case, holds one of `parts`.
bool name_holds(std::string name, std::initializer_list<std::string_view> parts);
bool is_size_name(std::string name);
std::string undefined_macro_comment(const std::string& name);

/// The steps, in order.
void draft_macros(KernelFacts& facts, const Scope& missing_macros, Draft& draft);
void find_size_arguments(KernelFacts& facts);
/// Parameters and the launch's ranges. Tells `extents` how far the global indices go.
void draft_launch(KernelFacts& facts, Extents& extents, Draft& draft);
void draft_sizes(const KernelFacts& facts, Draft& draft);
/// Throws Error for an argument that no problem file can give.
void draft_arguments(const KernelFacts& facts, const Extents& extents, Draft& draft);

/// Nothing for a struct.
std::optional<ElementType> resolved_type(const KernelFacts& facts,
                                         const DeclaredArgument& argument);

}  // namespace ocltune
