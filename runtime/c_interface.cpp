#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "ocltune/ocltune.h"
#include "ocltune/runtime/online/online_tuner.hpp"
#include "ocltune/runtime/plan_executor.hpp"
#include "ocltune/runtime/plan_finder.hpp"

struct ocltune_bests : ocltune::PlanFinder {  // NOLINT(readability-identifier-naming)
  using PlanFinder::PlanFinder;
  std::shared_ptr<ocltune::PlanExecutor> executor = std::make_shared<ocltune::PlanExecutor>();
  std::shared_ptr<ocltune::OnlineTuner> tuner;
};

namespace ocltune {
namespace {

struct PlanHandle : ocltune_plan {
  std::shared_ptr<const BoundPlan> owner;
  cl_device_id device;
  std::shared_ptr<PlanExecutor> executor;
  /// Null unless the application has enabled it.
  std::shared_ptr<OnlineTuner> tuner;

  OnlineTuner* needed_tuner() const {
    return OnlineTuner::is_needed(*owner) ? tuner.get() : nullptr;
  }
  TuningState tuning() const {
    if (OnlineTuner* needed = needed_tuner()) return needed->state(*owner);
    return {.finished = true,
            .config = to_text(config_of(*owner)),
            .description = tuner ? "this device was tuned already" : "tuning is not enabled"};
  }
};

/// Of a fixed size, so that running out of memory can be reported too.
thread_local std::array<char, 4096> last_error{};

ocltune_status fail(ocltune_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

/// Sets `*result` to what `make` returns. An error without a code of its own gets `otherwise`.
template <typename Result, typename Make>
ocltune_status guarded(Result** result, ocltune_status otherwise, Make make) noexcept {
  if (result == nullptr) return fail(OCLTUNE_BAD_ARGUMENT, "the place for the result is null");
  *result = nullptr;
  try {
    *result = make();
    return OCLTUNE_OK;
  } catch (const StatusError& error) {
    return fail(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return fail(OCLTUNE_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(otherwise, error.what());
  }
}

void require(const void* pointer, const char* what) {
  if (pointer == nullptr) throw StatusError(OCLTUNE_BAD_ARGUMENT, std::string(what) + " is null");
}

ocltune_bests* open(std::string_view text, const std::string& origin) {
  try {
    return new ocltune_bests(parse_bests_file(text));
  } catch (const NewerFormat& error) {
    throw StatusError(OCLTUNE_NEWER_FILE, origin + ": " + error.what());
  } catch (const Error& error) {
    throw StatusError(OCLTUNE_DAMAGED_FILE, origin + ": " + error.what());
  }
}

std::string file_text(const std::string& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  // One byte past the limit is enough for the parser to refuse it.
  std::string text(error ? 0 : std::min(size, max_bests_file_bytes + 1), '\0');
  if (error || !std::ifstream(path).read(text.data(), std::ssize(text))) {
    throw StatusError(OCLTUNE_CANNOT_READ, "cannot read " + path + ": " +
                                               (error ? error.message() : std::strerror(errno)));
  }
  return text;
}

}  // namespace
}  // namespace ocltune

using ocltune::guarded;
using ocltune::require;

ocltune_status ocltune_open_file(const char* path, ocltune_bests** bests) {
  return guarded(bests, OCLTUNE_DAMAGED_FILE, [&] {
    require(path, "the path");
    return ocltune::open(ocltune::file_text(path), path);
  });
}

ocltune_status ocltune_open_text(const char* text, size_t length, ocltune_bests** bests) {
  return guarded(bests, OCLTUNE_DAMAGED_FILE, [&] {
    require(text, "the text");
    return ocltune::open({text, length}, "the text of bests");
  });
}

void ocltune_close(ocltune_bests* bests) { delete bests; }

ocltune_status ocltune_look_up(ocltune_bests* bests, const char* problem, const char* source,
                               cl_device_id device, const ocltune_size* sizes, size_t size_count,
                               const ocltune_plan** plan) {
  return ocltune_pick(bests, problem, source, device, sizes, size_count, nullptr, plan);
}

ocltune_status ocltune_pick(ocltune_bests* bests, const char* problem, const char* source,
                            cl_device_id device, const ocltune_size* sizes, size_t size_count,
                            const char* pick, const ocltune_plan** plan) {
  return guarded(plan, OCLTUNE_NO_CONFIGURATION, [&] {
    require(bests, "the set of bests");
    require(problem, "the problem's name");
    require(source, "the source");
    require(device, "the device");
    if (size_count > 0) require(sizes, "the list of sizes");
    const std::span given(sizes, size_count);
    for (const ocltune_size& size : given) require(size.name, "a size's name");
    const auto bound = bests->find(problem, source, device, given, pick != nullptr ? pick : "");
    return new ocltune::PlanHandle{bound->view(), bound, device, bests->executor, bests->tuner};
  });
}

ocltune_status ocltune_enqueue(const ocltune_plan* plan, cl_command_queue queue,
                               const ocltune_buffer* buffers, size_t buffer_count, cl_event* done) {
  cl_event unwanted = nullptr;
  return guarded(done != nullptr ? done : &unwanted, OCLTUNE_RUN_FAILED, [&] {
    require(plan, "the plan");
    require(queue, "the queue");
    if (buffer_count > 0) require(buffers, "the list of buffers");
    const auto& handle = *static_cast<const ocltune::PlanHandle*>(plan);
    cl_event event = nullptr;
    handle.executor->enqueue(handle.owner, handle.device, queue, {buffers, buffer_count},
                             done != nullptr ? &event : nullptr, handle.needed_tuner());
    return event;
  });
}

ocltune_status ocltune_enable_tuning(ocltune_bests* bests, const char* cache_folder) {
  ocltune_bests* unwanted = nullptr;
  return guarded(&unwanted, OCLTUNE_BAD_ARGUMENT, [&] {
    require(bests, "the set of bests");
    bests->tuner = std::make_shared<ocltune::OnlineTuner>(ocltune::make_cache_folder(cache_folder));
    return bests;
  });
}

ocltune_status ocltune_get_tuning(const ocltune_plan* plan, ocltune_tuning* tuning) {
  ocltune_tuning* unwanted = nullptr;
  return guarded(&unwanted, OCLTUNE_BAD_ARGUMENT, [&] {
    require(plan, "the plan");
    require(tuning, "the place for the result");
    thread_local ocltune::TuningState state;
    state = static_cast<const ocltune::PlanHandle*>(plan)->tuning();
    *tuning = {state.finished ? 1 : 0, state.tried, state.speedup, state.config.c_str(),
               state.description.c_str()};
    return tuning;
  });
}

void ocltune_release_plan(const ocltune_plan* plan) {
  delete static_cast<const ocltune::PlanHandle*>(plan);
}

const ocltune_value* ocltune_find_value(const ocltune_plan* plan, const char* name) {
  if (plan == nullptr || name == nullptr) return nullptr;
  for (const ocltune_value& value : std::span(plan->values, plan->value_count)) {
    if (std::strcmp(value.name, name) == 0) return &value;
  }
  return nullptr;
}

const char* ocltune_last_error() { return ocltune::last_error.data(); }
