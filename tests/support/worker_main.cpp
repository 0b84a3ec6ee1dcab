#include <doctest/doctest.h>

#include "ocltune/kernels/built_in.hpp"
#include "ocltune/measure/serve.hpp"

int main(int argc, char** argv) {
  ocltune::serve_if_worker(argc, argv, ocltune::built_in_workloads());
  return doctest::Context(argc, argv).run();
}
