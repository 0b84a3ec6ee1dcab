#include <CL/cl_layer.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "ocltune/layer/hooks.hpp"
#include "ocltune/layer/recorder.hpp"
#include "ocltune/layer/replacer.hpp"

namespace ocltune::layer {
namespace {

cl_icd_dispatch table{};

std::string setting(const char* variable) {
  const char* value = secure_getenv(variable);
  return value != nullptr ? value : "";
}

void start() {
  if (const std::string folder = setting(recording_variable); !folder.empty()) {
    Mode& recorder = start_recorder(folder);
    follow_programs(table, recorder);
    follow_kernels(table);
    follow_queues(table, recorder);
  } else if (const std::string bests = setting(bests_variable); !bests.empty()) {
    const std::string verbose = setting(verbose_variable);
    follow_programs(table, start_replacer(bests, setting(binaries_variable),
                                          !verbose.empty() && verbose != "0"));
    follow_kernels(table);
  }
}

cl_int answer(const void* bytes, std::size_t size, std::size_t room, void* value,
              std::size_t* needed) {
  if (value != nullptr && room < size) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, bytes, size);
  if (needed != nullptr) *needed = size;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace ocltune::layer

// NOLINTBEGIN(readability-identifier-naming)
extern "C" cl_int clGetLayerInfo(cl_layer_info what, std::size_t room, void* value,
                                 std::size_t* needed) {
  using ocltune::layer::answer;
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  const std::string_view name = "ocltune";
  if (what == CL_LAYER_API_VERSION) return answer(&version, sizeof version, room, value, needed);
  if (what == CL_LAYER_NAME) return answer(name.data(), name.size() + 1, room, value, needed);
  return CL_INVALID_VALUE;
}

extern "C" cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* next, cl_uint* own_count,
                              const cl_icd_dispatch** own) {
  using namespace ocltune::layer;
  if (next == nullptr || own_count == nullptr || own == nullptr) return CL_INVALID_VALUE;
  // Listed twice, the layer would call itself without end.
  static std::atomic<bool> has_started = false;
  if (has_started.exchange(true)) return CL_INVALID_OPERATION;
  *own_count = std::min<cl_uint>(count, sizeof table / sizeof(void*));
  std::memcpy(&driver, next, *own_count * sizeof(void*));
  table = driver;
  ignoring_errors(start);
  *own = &table;
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
