#include "ocltune/store/deploy/shipped_results.hpp"

namespace ocltune {

std::vector<std::string_view> shipped_results() {
  return std::initializer_list<std::string_view>{
#include "results.inc"
  };
}

}  // namespace ocltune
