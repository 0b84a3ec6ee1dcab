// Tunes a sum by blocks on the program's own data, against a reference in C++, and exports the
// best.
#include <algorithm>
#include <atomic>
#include <csignal>
#include <iostream>
#include <numeric>
#include <ocltune/ocltune.hpp>

namespace {

constexpr const char* source = R"(
kernel void block_sums(global const int* x, global int* sums, local int* partial, int block) {
  const int id = get_local_id(0);
  partial[id] = 0;
  for (int i = id; i < block; i += GROUP) partial[id] += x[get_group_id(0) * block + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id > 0) return;
  for (int i = 1; i < GROUP; i++) partial[0] += partial[i];
  sums[get_group_id(0)] = partial[0];
})";

std::atomic<bool> interrupted = false;

void sum_blocks(ocltune::HostArrays& arrays) {
  const std::size_t block = arrays.size("block");
  auto x = arrays.array<const int>("x");
  for (int& sum : arrays.array<int>("sums")) {
    sum = std::reduce(x.data(), x.data() + block);
    x = x.subspan(block);
  }
}

ocltune::Problem describe(const std::vector<int>& data, const ocltune::WorkloadType& reference) {
  ocltune::ProblemBuilder problem("block_sums", source);
  const auto blocks = problem.size("blocks", std::ssize(data) / 1000);
  const auto block = problem.size("block", 1000);
  const auto group = problem.parameter("GROUP", {1, 8, 64});
  problem.constraint(group <= "device.max_work_group_size");
  problem.default_config({group.set_to(64)});
  problem.check_sizes({blocks.set_to(3), block.set_to(77)});
  const auto x = problem.input("x", data);
  const auto sums = problem.output<int>("sums", blocks);
  problem.launch(
      {.kernel = "block_sums",
       .args = {x, sums, ocltune::local_memory(group * sizeof(int)), ocltune::scalar<int>(block)},
       .global = {blocks * group},
       .local = {group}});
  problem.reference(reference);
  return problem.build();
}

void show(const ocltune::Progress& progress) {
  if (progress.latest == nullptr) return;
  std::cerr << ocltune::to_text(progress.latest->config) << ": "
            << ocltune::status_name(progress.latest->status) << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  const auto reference = ocltune::host_reference("sum_blocks", sum_blocks);
  ocltune::serve_if_worker(argc, argv, {reference});

  std::vector<int> data(500'000);
  std::iota(data.begin(), data.end(), -250'000);
  std::signal(SIGINT, [](int) { interrupted = true; });
  try {
    const ocltune::TuneResult result = ocltune::tune(
        describe(data, reference), {.pool = {.cancel = &interrupted}, .on_progress = show});
    if (!result.best) return 1;
    std::cout << ocltune::bests_file_text({*result.best});
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 2;
  }
}
