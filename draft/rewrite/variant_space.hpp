#pragma once

#include <map>
#include <set>
#include <string>

#include "ocltune/draft/rewrite/kernel_variants.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// `wanted`, changed until it is not among `taken`, which then holds it.
std::string free_name(std::string wanted, std::set<std::string>& taken);

/// The parameters that choose among one kernel's variants, and the launches that follow from them.
class VariantSpace {
 public:
  /// Adds them to the plan. They count only while the parameter `toggle` is 1. `suffix` ends their
  /// names.
  VariantSpace(Plan& plan, const syntax::KernelVariants& variants, std::size_t dimensions,
               std::string toggle, std::string suffix, std::set<std::string>& taken);

  /// The #define lines from which merging.cl takes the parameters.
  std::string macro_lines() const;
  /// The values with which a search should begin, for a launch of about this many work-items.
  std::vector<Config> promising(bool is_cpu, double items) const;
  /// The launch that does the work of `original`. It adds the constraints that this needs.
  Step launch(const Step& original);

 private:
  void add(const std::string& name, const std::string& on_cpu, const std::string& elsewhere,
           const std::string& when = "");
  void add_merging();
  void add_groups();
  /// Fills in each {NAME} with that parameter's name, or with its value where there is none.
  std::string filled(const std::string& text) const;
  void require(const std::string& condition);

  Plan& plan_;
  const syntax::KernelVariants& variants_;
  std::size_t dimensions_;
  std::string toggle_;
  std::string suffix_;
  std::set<std::string>& taken_;
  std::map<std::string, std::string> names_;
  /// Those of the keys of `names_` that are parameters of the plan.
  std::set<std::string> parameters_;
};

}  // namespace ocltune
