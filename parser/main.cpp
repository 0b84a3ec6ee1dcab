// ocltune-parse REQUEST RESULT. It is a program of its own because OpenCL drivers load their own
// LLVM, which cannot share a process with another.
#include <sys/resource.h>

#include <fstream>
#include <iostream>

#include "frontend.hpp"
#include "ocltune/draft/syntax/tree_json.hpp"

int main(int count, char** arguments) {
  if (count != 3) {
    std::cerr << "ocltune runs this program to read kernels; see `ocltune rewrite --help`.\n";
    return 2;
  }
  // A few lines of macros can expand without end.
  constexpr rlimit seconds = {20, 21};
  constexpr rlimit bytes = {rlim_t{2} << 30, rlim_t{2} << 30};
  setrlimit(RLIMIT_CPU, &seconds);
  setrlimit(RLIMIT_DATA, &bytes);
  try {
    const auto request = nlohmann::json::from_cbor(std::ifstream(arguments[1], std::ios::binary));
    std::ofstream result(arguments[2], std::ios::binary);
    nlohmann::json::to_cbor(ocltune::syntax::run_clang(request), result);
    return result.flush() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
