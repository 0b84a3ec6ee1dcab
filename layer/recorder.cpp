#include "ocltune/layer/recorder.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "ocltune/layer/recording.hpp"

namespace ocltune::layer {
namespace {

using namespace std::chrono_literals;

/// A launch that has not been seen to end.
struct Pending {
  LaunchRecord* record = nullptr;
  /// Null if the driver refused it.
  Owned<cl_event> event;
  /// Set where its data are being copied.
  std::optional<RecordedSample> sample;
  Snapshot before;
  Snapshot after;

  bool has_ended() const {
    return (!event || status_of(event.get()) <= CL_COMPLETE) && before.has_ended() &&
           after.has_ended();
  }
};

LaunchValues values_of(const Kernel& kernel, const Enqueue& call) {
  LaunchValues launch{.global = {call.global, call.global + call.dimensions},
                      .offset = std::vector<std::size_t>(call.dimensions)};
  if (call.offset != nullptr) std::copy_n(call.offset, call.dimensions, launch.offset.begin());
  for (const KernelArgument& argument : kernel.arguments()) {
    const ArgumentForm& form = argument.resource.form;
    launch.values.emplace_back();
    if (form.kind == ArgumentForm::Kind::value) launch.values.back() = argument.bytes;
    launch.extents.push_back(argument.resource.extents);
    launch.memory_bytes.push_back(form.is_memory() ? content_bytes(argument) : 0);
  }
  return launch;
}

double time_ms_of(cl_event event) {
  const auto start =
      ask<cl_ulong>(driver.clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START);
  const auto end = ask<cl_ulong>(driver.clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END);
  return start > 0 && end > start ? static_cast<double>(end - start) / 1e6 : 0;
}

class Recorder : public Mode {
 public:
  explicit Recorder(const std::string& folder) : recording_(folder) {}

  std::shared_ptr<LaunchHandler> handler_for(const Build& build,
                                             const std::string& kernel) override;

  void note_binary(const Build& build, const std::string& binary_hash) override {
    const std::lock_guard lock(mutex_);
    recording_.add_binary(build, binary_hash);
  }

  void note_wait() override { collect(/*only_oldest=*/false); }

  cl_int enqueue(const LaunchRecord& blank, const Kernel& kernel, const Enqueue& call) noexcept {
    std::shared_ptr<Pending> pending;
    LaunchValues launch;
    std::vector<cl_event> wait_list;
    ignoring_errors([&] {
      const bool is_valid = (call.wait_count > 0) == (call.wait_list != nullptr);
      if (!is_valid || getpid() != process_) return;
      launch = values_of(kernel, call);
      pending = begin(blank, kernel, call, launch);
      wait_list.assign(call.wait_list, call.wait_list + call.wait_count);
      if (pending && pending->sample) pending->before.take(call.queue, kernel, wait_list);
      if (pending) std::ranges::copy(pending->before.events(), std::back_inserter(wait_list));
    });
    if (!pending) return call.send();

    cl_event event = nullptr;
    Enqueue timed = call;
    timed.event = &event;
    if (wait_list.size() > call.wait_count) {
      timed.wait_count = static_cast<cl_uint>(wait_list.size());
      timed.wait_list = wait_list.data();
    }
    const cl_int result = timed.send();
    if (result == CL_SUCCESS) {
      pending->event.reset(event);
      if (call.event != nullptr) driver.clRetainEvent(*call.event = event);
      ignoring_errors([&] {
        if (pending->sample) pending->after.take(call.queue, kernel, {&event, 1});
      });
    }
    ignoring_errors([&] { end(pending, call, launch); });
    return result;
  }

  void finish() {
    if (getpid() != process_) return;
    collect(/*only_oldest=*/false);
    const std::lock_guard lock(mutex_);
    recording_.save();
  }

 private:
  std::shared_ptr<Pending> begin(LaunchRecord blank, const Kernel& kernel, const Enqueue& call,
                                 const LaunchValues& launch) {
    if (std::ranges::count(launch.global, 0) > 0) return nullptr;
    blank.device = ask_text(driver.clGetDeviceInfo, call.device(), CL_DEVICE_NAME);
    // Some drivers pad the name, which --device takes without that.
    blank.device.erase(blank.device.find_last_not_of(' ') + 1);
    blank.device.erase(0, blank.device.find_first_not_of(' '));
    blank.layout = kernel.layout();
    if (call.local != nullptr) blank.local.assign(call.local, call.local + call.dimensions);
    if (kernel.has_hidden_memory()) blank.obstacle = "it uses shared virtual memory";
    auto pending = std::make_shared<Pending>();
    const std::lock_guard lock(mutex_);
    pending->record = &recording_.record_for(blank, launch);
    if (recording_.wants_sample(*pending->record, launch)) pending->sample = {.launch = launch};
    return pending;
  }

  void end(const std::shared_ptr<Pending>& pending, const Enqueue& call,
           const LaunchValues& launch);

  /// Another queue, or the host, may change the memory as soon as the kernel has ended, so the
  /// program is held until the copy is made. A launch that does not even start may be waiting for
  /// the program itself, through a user event, so that wait is short.
  void await_copy(const Pending& pending, cl_command_queue queue) {
    driver.clFlush(queue);
    const auto deadline = std::chrono::steady_clock::now() + patience_.load();
    while (!pending.has_ended()) {
      const bool is_blocked = !pending.before.has_ended() || pending.before.events().empty();
      if (is_blocked && std::chrono::steady_clock::now() > deadline) {
        patience_ = std::max(patience_.load() / 2, 20ms);
        return;
      }
      std::this_thread::sleep_for(100us);
    }
  }

  void collect(bool only_oldest) {
    // Releasing an event may run the program's callbacks, so that waits until the lock is free.
    std::list<std::shared_ptr<Pending>> ended;
    const std::lock_guard lock(mutex_);
    for (auto next = pending_.begin(); next != pending_.end();) {
      const auto current = next++;
      if ((*current)->has_ended()) {
        ended.splice(ended.end(), pending_, current);
      } else if (only_oldest || pending_.size() > 1000) {
        break;
      }
    }
    for (const std::shared_ptr<Pending>& pending : ended) {
      if (!pending->event || status_of(pending->event.get()) != CL_COMPLETE) continue;
      const double time_ms = time_ms_of(pending->event.get());
      recording_.add_time(*pending->record, time_ms);
      if (!pending->sample) continue;
      RecordedSample sample = *pending->sample;
      sample.time_ms = time_ms;
      recording_.add_sample(*pending->record, std::move(sample), pending->before, pending->after);
    }
    if (!ended.empty()) recording_.save_if_grown();
  }

  /// A forked copy of this process would repeat what it has recorded.
  const pid_t process_ = getpid();
  std::atomic<std::chrono::milliseconds> patience_{500ms};
  std::once_flag has_exit_handler_;
  std::mutex mutex_;
  Recording recording_;
  std::list<std::shared_ptr<Pending>> pending_;
};

Recorder* recorder = nullptr;

class RecordingHandler : public LaunchHandler {
 public:
  explicit RecordingHandler(LaunchRecord blank) : blank_(std::move(blank)) {}
  cl_int enqueue(const Kernel& kernel, const Enqueue& call) noexcept override {
    return recorder->enqueue(blank_, kernel, call);
  }

 private:
  const LaunchRecord blank_;
};

std::shared_ptr<LaunchHandler> Recorder::handler_for(const Build& build,
                                                     const std::string& kernel) {
  const std::lock_guard lock(mutex_);
  LaunchRecord blank{.program = recording_.add_program(build), .kernel = kernel};
  if (blank.program.empty()) blank.obstacle = build.source.obstacle;
  return std::make_shared<RecordingHandler>(std::move(blank));
}

void Recorder::end(const std::shared_ptr<Pending>& pending, const Enqueue& call,
                   const LaunchValues& launch) {
  {
    const std::lock_guard lock(mutex_);
    pending_.push_back(pending);
    if (pending->event) recording_.add_launch(*pending->record, launch);
  }
  // Handlers run in reverse order, so one that is added this late runs while the driver is whole.
  std::call_once(has_exit_handler_,
                 [] { std::atexit([] { ignoring_errors([] { recorder->finish(); }); }); });
  if (pending->sample) await_copy(*pending, call.queue);
  collect(/*only_oldest=*/!pending->sample);
}

}  // namespace

Mode& start_recorder(const std::string& folder) {
  recorder = new Recorder(folder);
  return *recorder;
}

}  // namespace ocltune::layer
