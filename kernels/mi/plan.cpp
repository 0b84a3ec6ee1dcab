#include "ocltune/kernels/mi/plan.hpp"

#include <array>

namespace ocltune::mi {
namespace {

constexpr const char* common_cl =
#include "kernels/mi/common.cl.inc"
    ;
constexpr const char* vectors_cl =
#include "kernels/mi/vectors.cl.inc"
    ;
constexpr const char* entry_cl =
#include "kernels/mi/entry.cl.inc"
    ;
constexpr const char* histogram_cl =
#include "kernels/mi/histogram.cl.inc"
    ;
constexpr const char* planes_cl =
#include "kernels/mi/planes.cl.inc"
    ;
constexpr const char* masks_cl =
#include "kernels/mi/masks.cl.inc"
    ;
constexpr const char* bytes_cl =
#include "kernels/mi/bytes.cl.inc"
    ;
constexpr const char* carry_save_cl =
#include "kernels/mi/carry_save.cl.inc"
    ;

std::string variant(const std::string& name, const char* source) {
  return "#ifdef VARIANT_" + name + "\n#line 1 \"" + name + ".cl\"\n" + source + "#endif\n";
}

ParameterSpec parameter(const char* name, const char* values, const char* when) {
  return {name, Expression(values), Expression(when)};
}

SpaceSpec space_spec() {
  SpaceSpec spec;
  // WIDTH 1 is the GPU's way, a grid of work-groups; wider vectors are the CPU's. A CPU runs the
  // GPU's variants too, but they never win there, so it gets few of them.
  spec.parameters = {
      {"VARIANT", Expression("['carry_save', 'bytes', 'masks', 'planes', 'histogram', 'entry']")},
      parameter("WIDTH", "[1] if device.type == 'gpu' else [1, 4, 8, 16]",
                "VARIANT in ['carry_save', 'bytes', 'masks']"),
      parameter("ORDER", "['by_tile', 'by_row']", "WIDTH > 1"),
      parameter("CHUNK", "[4, 32]", "VARIANT in ['carry_save', 'bytes']"),
      parameter("COUNTER_BITS", "[32, 16, 8]", "VARIANT in ['carry_save', 'histogram', 'entry']"),
      parameter("PRODUCT_BITS", "[3, 4]", "VARIANT == 'bytes'"),
      parameter("POPCOUNT", "['builtin', 'shifts']", "VARIANT == 'masks'"),
      parameter("LOOKUP", "['memory', 'select']", "VARIANT == 'masks'"),
      parameter("WORK_GROUP", "[32, 128] if device.type == 'cpu' else [32, 64, 128, 256]",
                "WIDTH == 1"),
      parameter("TILE", "[16] if device.type == 'cpu' else [4, 8, 16, 32]", "VARIANT == 'planes'"),
      parameter("ENTRIES", "[4] if device.type == 'cpu' else [1, 2, 4, 8]",
                "VARIANT == 'histogram'"),
  };
  for (const char* constraint : {
           "sequences < 2 ** COUNTER_BITS",
           "VARIANT != 'carry_save' or (WIDTH > 1 and COUNTER_BITS > 8 and sequences >= 64)",
           "VARIANT != 'bytes' or (WIDTH > 1 and sequences < 256)",
           "VARIANT != 'masks' or sequences < 128",
           "WIDTH == 1 or device.type != 'gpu'",
           "WIDTH > 1 or WORK_GROUP <= device.max_work_group_size",
           "VARIANT != 'histogram' or ENTRIES * 92 * COUNTER_BITS <= device.local_mem_size",
       }) {
    spec.constraints.emplace_back(constraint);
  }
  return spec;
}

}  // namespace

const std::string& kernel_source() {
  static const std::string source =
      std::string(common_cl) + vectors_cl + variant("entry", entry_cl) +
      variant("histogram", histogram_cl) + variant("planes", planes_cl) +
      variant("masks", masks_cl) + variant("bytes", bytes_cl) +
      variant("carry_save", carry_save_cl);
  return source;
}

Plan make_plan(std::size_t sequences, std::size_t columns) {
  Plan plan;
  plan.name = "mi";
  // PoCL prints a count of its warnings, which here are about passing wide vectors.
  plan.options = "-w";
  plan.sizes = {{"sequences", sequences}, {"columns", columns}};
  plan.space = space_spec();
  plan.stated_default = Config{
      {"VARIANT",
       "('masks' if sequences <= 64 else 'planes' if sequences < 512 else 'histogram') "
       "if device.type == 'gpu' else ('bytes' if sequences < 128 else 'carry_save')"},
      {"WIDTH", "1 if device.type == 'gpu' else 16 if sequences < 128 else 8"},
      {"ORDER", "'by_row' if sequences < 128 else 'by_tile'"},
      {"CHUNK", "32 if sequences < 1000 else 4"},
      {"COUNTER_BITS", "16 if sequences < 65536 and device.type != 'gpu' else 32"},
      {"PRODUCT_BITS", 4},
      {"WORK_GROUP", "128 if device.max_work_group_size >= 128 else 32"},
      {"TILE", "8 if device.type == 'gpu' else 16"},
      {"ENTRIES", 4},
  };
  return plan;
}

std::vector<Scope> check_sizes(std::size_t sequences) {
  const auto [fewer, more] = sequences < 64    ? std::array{1, 37}
                             : sequences < 128 ? std::array{67, 127}
                             : sequences < 256 ? std::array{131, 255}
                                               : std::array{257, 1013};
  return {{{"sequences", fewer}, {"columns", 3}}, {{"sequences", more}, {"columns", 131}}};
}

}  // namespace ocltune::mi
