#include "ocltune/draft/rewrite/math_functions.hpp"

#include <set>

namespace ocltune::syntax {

bool is_exact_function(const std::string& name) {
  static const std::set<std::string> names = {
      "abs",    "abs_diff", "add_sat", "ceil",  "clamp",  "clz",      "copysign", "fabs",
      "fdim",   "floor",    "fma",     "fmax",  "fmin",   "hadd",     "mad",      "mad24",
      "max",    "min",      "mix",     "mul24", "mul_hi", "popcount", "rhadd",    "rint",
      "rotate", "round",    "sign",    "sqrt",  "step",   "sub_sat",  "trunc"};
  return names.contains(name);
}

bool is_geometric_function(const std::string& name) {
  return name == "dot" || name.ends_with("length") || name.ends_with("distance") ||
         name.ends_with("normalize");
}

int vector_math_level(const std::string& name) {
  static const std::set<std::string> exponentials = {"exp", "exp10", "exp2", "expm1"};
  static const std::set<std::string> others = {
      "acos", "asin",  "atan",  "atan2", "cbrt", "cos",   "cosh",  "cospi", "divide",
      "erf",  "erfc",  "fmod",  "hypot", "log",  "log10", "log1p", "log2",  "pow",
      "powr", "recip", "rsqrt", "sin",   "sinh", "sinpi", "tan",   "tanh"};
  const bool is_fast = name.starts_with("native_") || name.starts_with("half_");
  // PoCL rounds these differently on vectors, and most others alike.
  if (exponentials.contains(is_fast ? name.substr(name.find('_') + 1) : name)) return 2;
  return is_fast || others.contains(name) || is_geometric_function(name) ? 1 : 0;
}

bool is_long_call(const Node& node) {
  const std::string& name = node.text;
  if (node.kind != Node::Kind::call || name.ends_with("sqrt") || name == "dot") return false;
  return vector_math_level(name) > 0 || name.find("_image") != std::string::npos;
}

}  // namespace ocltune::syntax
