#include <doctest/doctest.h>

#include <array>

#include "kernels/mi_support.hpp"
#include "ocltune/kernels/mi/plan.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

/// Every value of every parameter that a CPU can be given occurs, with the widest counters first.
std::vector<Config> sampled_configs() {
  const std::vector<Config> changes{
      {{"VARIANT", "entry"}},
      {{"VARIANT", "entry"}, {"COUNTER_BITS", 16}, {"WORK_GROUP", 128}},
      {{"VARIANT", "entry"}, {"COUNTER_BITS", 8}},
      {{"VARIANT", "histogram"}, {"ENTRIES", 8}},
      {{"VARIANT", "histogram"}, {"COUNTER_BITS", 16}, {"ENTRIES", 4}, {"WORK_GROUP", 128}},
      {{"VARIANT", "histogram"}, {"COUNTER_BITS", 8}},
      {{"VARIANT", "planes"}, {"TILE", 16}, {"WORK_GROUP", 128}},
      {{"VARIANT", "planes"}},
      {{"VARIANT", "masks"}},
      {{"VARIANT", "masks"}, {"WIDTH", 4}, {"LOOKUP", "select"}},
      {{"VARIANT", "masks"}, {"WIDTH", 16}, {"POPCOUNT", "shifts"}, {"ORDER", "by_row"}},
      {{"VARIANT", "bytes"}, {"WIDTH", 4}},
      {{"VARIANT", "bytes"}, {"WIDTH", 8}, {"CHUNK", 32}},
      {{"VARIANT", "bytes"}, {"WIDTH", 16}, {"PRODUCT_BITS", 4}, {"ORDER", "by_row"}},
      {{"VARIANT", "carry_save"}, {"WIDTH", 4}, {"ORDER", "by_row"}},
      {{"VARIANT", "carry_save"}, {"WIDTH", 8}, {"COUNTER_BITS", 16}},
      {{"VARIANT", "carry_save"}, {"WIDTH", 16}, {"CHUNK", 32}},
  };
  std::vector<Config> configs;
  for (const Config& change : changes) configs.push_back(mi_config(change));
  return configs;
}

Scope constants_at(std::size_t sequences, const char* device_type) {
  Scope constants = constants_of(mi::make_plan(sequences).sizes, test_session().info());
  constants["device.type"] = device_type;
  return constants;
}

/// Checks the plainest variant against the reference, and that the others give its very bits.
void check_variants(std::size_t sequences, std::size_t columns,
                    std::optional<std::size_t> panel_columns = std::nullopt) {
  INFO(sequences, " x ", columns);
  const mi::Alignment alignment = awkward_alignment(sequences, columns);
  const std::vector<Config> configs = sampled_configs();
  const std::vector<float> plainest = checked_matrix(test_session(), alignment, configs[0]);
  CHECK(count_wrong(alignment, plainest) == 0);
  // Below 64 sequences carry_save is only slow, and must still be right.
  const Scope constants = constants_at(std::max<std::size_t>(sequences, 64), "cpu");
  for (const Config& config : configs) {
    if (broken_constraint(mi::make_plan().space, constants, config)) continue;
    INFO(to_text(config));
    CHECK((checked_matrix(test_session(), alignment, config, panel_columns) == plainest));
  }
}

}  // namespace

TEST_CASE("every variant is right on the smallest alignments") {
  check_variants(1, 1);
  check_variants(1, 70);
  check_variants(2, 9);
  check_variants(27, 1);
  check_variants(100, 1);
}

TEST_CASE("every variant is right at sizes that fill no tile, and that fill them exactly") {
  check_variants(42, 131);
  check_variants(33, 65);
  check_variants(64, 64);
  check_variants(127, 77);
  check_variants(1013, 71);
}

TEST_CASE("counters hold on both sides of 256 and of 65,536 sequences") {
  for (const std::size_t sequences : {255, 256, 257, 480, 482}) check_variants(sequences, 19);
  for (const std::size_t sequences : {65535, 65536}) check_variants(sequences, 9);
}

TEST_CASE("a matrix made in blocks is the same") {
  check_variants(42, 150, 70);
  check_variants(300, 41, 15);
}

TEST_CASE("narrow counters are valid only where they cannot overflow") {
  const SpaceSpec spec = mi::make_plan().space;
  for (const auto [bits, limit] : {std::array{8, 256}, std::array{16, 65536}}) {
    const Config config = mi_config({{"VARIANT", "histogram"}, {"COUNTER_BITS", bits}});
    CHECK(!broken_constraint(spec, constants_at(limit - 1, "gpu"), config));
    CHECK(broken_constraint(spec, constants_at(limit, "gpu"), config));
  }
}

TEST_CASE("every shape has a default, and its check sizes exclude nothing") {
  for (const char* type : {"cpu", "gpu"}) {
    for (const std::size_t sequences : {1, 63, 64, 65, 127, 128, 255, 256, 65536}) {
      const Plan plan = mi::make_plan(sequences);
      const Scope constants = constants_at(sequences, type);
      const Space space(plan.space, constants);
      CHECK(space.contains(space.point(default_config(plan, space, constants)).value()));
      for (const Scope& sizes : mi::check_sizes(sequences)) {
        const Scope elsewhere = constants_at(sizes.at("sequences").integer(), type);
        space.for_each([&](const Point& point) {
          CHECK(!broken_constraint(plan.space, elsewhere, space.config(point)));
          return true;
        });
      }
    }
  }
}
