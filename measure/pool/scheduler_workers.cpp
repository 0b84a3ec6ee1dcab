#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <utility>

#include "ocltune/base/text.hpp"
#include "ocltune/base/version.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/measure/pool/scheduler.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr int most_failed_launches = 4;
constexpr double relaunch_pause_ms = 1000;
constexpr double long_queued_ms = 5000;
/// How long a kind without workers waits for a queued one, while the run has others.
constexpr double longest_wait_ms = 60'000;

std::size_t usable_cores() {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

std::size_t usual_workers(std::size_t devices) {
  return devices * std::clamp<std::size_t>(usable_cores() / devices, 1, 4);
}

/// Each worker keeps its own buffers on the device, so large data get one worker for each device.
bool has_large_data(const NamedBytes& files) {
  std::size_t total = 0;
  for (const auto& [name, bytes] : files) total += bytes.size();
  return total >= 512 * mebibyte;
}

Message setup_for(const Problem& problem, const PoolSettings& settings) {
  Setup setup{problem, settings.device, settings.device_properties};
  if (settings.launcher.empty()) return setup;
  setup.shipped_files = pack_files(problem);
  return for_another_host(std::move(setup));
}

std::string other_version(const std::string& theirs) {
  return fmt::format("it runs ocltune {}, and this is {}; install the same version on both", theirs,
                     version());
}

std::string name_of(const Slot& slot) {
  return fmt::format("worker {} on {}", slot.number, slot.node);
}

}  // namespace

Scheduler::Scheduler(const Problem& problem, PoolSettings settings, bool takes_several,
                     System& system)
    : system_(system),
      settings_(std::move(settings)),
      uses_device_(problem.traits.uses_device),
      has_several_devices_(takes_several && uses_device_ && may_select_several(settings_.device)),
      functions_(problem.functions),
      files_(problem.files),
      setup_frame_(
          std::make_shared<const std::string>(encode_message(setup_for(problem, settings_)))),
      first_deadlines_(settings_.timeouts, problem) {
  if (settings_.worker_program.empty() && !can_serve_as_worker()) {
    throw Error("call ocltune::serve_if_worker(argc, argv) first in main");
  }
  if (!problem.why_not_runnable.empty()) throw Error(problem.why_not_runnable);
  if (problem.workload.empty()) {
    throw Error(problem.origin +
                ": there is nothing to run; add 'source', 'buffers' and 'launches', or 'command'");
  }
  // Commands that time themselves would disturb one another. Of several devices, the first worker
  // tells how many there are.
  const std::size_t usual =
      is_spread() || !uses_device_ || has_large_data(files_) ? 1 : usual_workers(1);
  const auto start = [&] { add_slots(settings_.workers > 0 ? settings_.workers : usual); };
  is_launched() ? at_place("--launcher", start) : start();
}

std::size_t Scheduler::spare_cores() const {
  const auto busy = std::ranges::count_if(
      slots_, [&](const Slot& slot) { return slot.worker && slot.location.host == own_host_; });
  return usable_cores() - std::min(usable_cores(), static_cast<std::size_t>(busy));
}

void Scheduler::add_slots(std::size_t count) {
  while (slots_.size() < count) {
    slots_.push_back({.number = slots_.size()});
    start_worker(slots_.back());
  }
}

void Scheduler::start_worker(Slot& slot) {
  slot.worker = std::make_unique<WorkerProcess>(system_, settings_, slot.number);
  if (is_launched()) return;
  slot.location.host = own_host_;
  if (has_several_devices_) slot.device_turn = slot.number;
  slot.worker->start(setup_frame_, {slot.device_turn});
}

void Scheduler::stop_worker(Slot& slot) {
  slot.has_turn = false;
  if (is_launched()) return slot.worker->start(setup_frame_, {slot.device_turn});
  slot.worker.reset();
}

void Scheduler::on_arrival(Slot& slot, const Arrival& arrival) {
  slot.node = arrival.node;
  if (arrival.version != version()) return retire(slot, other_version(arrival.version));
  slot.replica = arrivals_++;
  has_remote_workers_ = has_remote_workers_ || arrival.host != own_host_;
  if (has_several_devices_) {
    std::set<std::optional<std::size_t>> taken;
    for (const Slot& other : slots_) {
      if (other.location.host == arrival.host) taken.insert(other.device_turn);
    }
    for (slot.device_turn = 0; taken.contains(slot.device_turn);) ++*slot.device_turn;
  }
  slot.location = {arrival.host};
  slot.worker->start(setup_frame_, {slot.device_turn});
}

void Scheduler::on_hello(Slot& slot, const Hello& hello) {
  if (has_several_devices_ && !is_launched() && hello.devices_selected > 0) {
    add_slots(settings_.workers > 0 || has_large_data(files_)
                  ? hello.devices_selected
                  : usual_workers(hello.devices_selected));
  }
  if (hello.version != version()) return retire(slot, other_version(hello.version));
  if (!hello.error.empty()) return retire(slot, hello.error);
  // Hosts differ in name only, as far as a command can tell; calibration finds those that do not.
  const DeviceInfo device = uses_device_ ? hello.device : describe_host();
  if (slot.group != nullptr) {
    // With a device gone, the same selector can pick another.
    if (device.identity() == slot.group->device.identity()) return;
    return retire(slot, slot.group->device.name + " is no longer there");
  }
  DeviceGroup& group = group_for(device);
  for (Slot& other : slots_) {
    if (&other == &slot || (!is_spread() && !other.retired)) join(other, group, hello);
  }
  if (group.is_closed) close(group);
}

DeviceGroup& Scheduler::group_for(const DeviceInfo& device) {
  for (DeviceGroup& group : groups_) {
    if (group.device.identity() == device.identity() && group.device.driver == device.driver) {
      return group;
    }
  }
  groups_.push_back({device, first_deadlines_, std::exchange(time_spent_, {})});
  return groups_.back();
}

void Scheduler::join(Slot& slot, DeviceGroup& group, const Hello& hello) {
  slot.group = &group;
  if (hello.drives_display) {
    group.deadlines.forbid_repeated_hangs();
    for (auto& shape : group.shapes) shape.second.deadlines.forbid_repeated_hangs();
  }
  slot.location.card = hello.card;
  slot.location.is_cpu = hello.device.is_cpu();
  if (!is_spread()) return;
  if (!is_launched()) slot.replica = hello.device_index;
  const std::string name =
      is_launched() ? name_of(slot) : fmt::format("device {}", hello.device_index);
  group.replicas.try_emplace(slot.replica, Replica{{name, hello.device_index}});
}

void Scheduler::clear_slot(Slot& slot) {
  if (slot.worker) slot.worker->dismiss();
  if (slot.worker && is_launched()) exiting_.push_back(std::move(slot.worker));
  if (slot.job) slot.group->requeue(std::move(*slot.job));
  slot = {.number = slot.number,
          .failed_launches = slot.failed_launches,
          .cleared_at_ms = system_.now_ms()};
}

void Scheduler::retire(Slot& slot, const std::string& reason) {
  last_error_ = trimmed(is_launched() ? name_of(slot) + ": " + reason : reason);
  if (is_spread()) notify_once("A worker cannot be used: " + last_error_);
  clear_slot(slot);
  slot.retired = true;
}

void Scheduler::lose(Slot& slot, const std::string& reason) {
  if (slot.is(State::queued)) {
    last_error_ = fmt::format("the launcher {} did not start a worker: {}",
                              in_quotes(settings_.launcher.front()), trimmed(reason));
    notify_once("Going on with fewer workers, as " + last_error_);
  } else {
    last_error_ = fmt::format("{} was lost: {}", name_of(slot), trimmed(reason));
    notices_.push_back(fmt::format("Lost {}; its work goes to another ({})", name_of(slot),
                                   reason.substr(0, reason.find('\n'))));
  }
  if (slot.group != nullptr) slot.group->replicas.at(slot.replica).report.lost = true;
  if (slot.job) count_lost_worker(slot, reason);
  clear_slot(slot);
  slot.retired = ++slot.failed_launches >= most_failed_launches;
}

/// A launcher that has never worked is not tried again.
void Scheduler::relaunch() {
  if (!is_launched() || groups_.empty()) return;
  for (Slot& slot : slots_) {
    const double pause_ms = relaunch_pause_ms * (slot.failed_launches - 1);
    if (slot.worker || slot.retired || system_.now_ms() - slot.cleared_at_ms < pause_ms) continue;
    try {
      start_worker(slot);
    } catch (const Error& error) {
      retire(slot, error.what());
    }
  }
}

bool Scheduler::expects_workers() const {
  return std::ranges::any_of(
      slots_, [](const Slot& slot) { return slot.group == nullptr && !slot.retired; });
}

void Scheduler::check_groups() {
  const auto is_running = [](const Slot& slot) { return slot.worker != nullptr; };
  if (groups_.empty()) {
    const auto running = std::ranges::find_if(slots_, is_running);
    if (running == slots_.end()) throw Error(last_error_);
    if (!running->is(State::queued) || since_start_.elapsed_ms() < long_queued_ms) return;
    if (notified_.insert("queued").second) {
      notices_.emplace_back(trimmed("Waiting for the first worker. " + running->worker->errors()));
    }
  }
  for (const std::string& sentence : std::exchange(notices_, {})) {
    if (settings_.on_notice) settings_.on_notice(sentence);
  }
  const bool is_any_coming = std::ranges::any_of(
      slots_, [](const Slot& slot) { return slot.group == nullptr && !slot.retired; });
  for (DeviceGroup& group : groups_) {
    // Between two tries at the default, a worker has no job, and may yet prove sound.
    const auto has_try_left = [&](const Slot& slot) {
      return slot.group == &group && group.calibration.is_due(slot.replica);
    };
    if (size(group) > 0 || is_calibrating(group) || std::ranges::any_of(slots_, has_try_left)) {
      group.had_worker_at_ms = system_.now_ms();
      continue;
    }
    const bool has_others =
        groups_.size() > 1 || std::ranges::count(slots_, &group, &Slot::group) > 0;
    if (!is_any_coming ||
        (has_others && system_.now_ms() - group.had_worker_at_ms > longest_wait_ms)) {
      group.loss = last_error_;
    }
  }
}

void Scheduler::notify_once(const std::string& sentence) {
  // Launchers number their jobs, so their complaints differ in digits and are still one.
  std::string gist = sentence;
  std::erase_if(gist, [](unsigned char c) { return std::isdigit(c) != 0; });
  if (notified_.insert(gist).second) notices_.push_back(sentence);
}

}  // namespace ocltune
