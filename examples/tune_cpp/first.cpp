#include <iostream>
#include <ocltune/ocltune.hpp>

int main(int argc, char** argv) {
  ocltune::serve_if_worker(argc, argv);  // Candidates run in copies of this program.
  ocltune::ProblemBuilder problem("square", R"(
    kernel void square(global const float* x, global float* y) {
      for (int i = get_global_id(0) * ITEMS, end = i + ITEMS; i < end; i++) y[i] = x[i] * x[i];
    })");
  const auto n = problem.size("n", 1 << 20);
  const auto items = problem.parameter("ITEMS", {1, 4, 16});
  const auto group = problem.parameter("GROUP", {32, 128});
  const auto x = problem.input<float>("x", n);
  const auto y = problem.output<float>("y", n);
  problem.launch({"square", {x, y}, {n / items}, {group}});

  const auto best = ocltune::tune(problem.build(), {}).best.value();
  std::cout << items.in(best.config) << " items, groups of " << group.in(best.config) << "\n";
}
