#include <doctest/doctest.h>

#include "ocltune/measure/serve.hpp"
#include "workloads.hpp"

int main(int argc, char** argv) {
  using namespace ocltune::testing;
  ocltune::serve_if_worker(argc, argv,
                           {running_sum_reference(), any_divisor_check(), parabola_workload()});
  return doctest::Context(argc, argv).run();
}
