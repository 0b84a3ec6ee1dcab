#include "ocltune/measure/pool/turns.hpp"

#include <algorithm>

namespace ocltune {
namespace {

bool is_neighbour(const Slot& slot, const Slot& other) {
  return &slot != &other && share_hardware(slot.location, other.location);
}

bool has_neighbour_among(const Slot& slot, const std::vector<const Slot*>& others) {
  return std::ranges::any_of(others, [&](const Slot* other) { return is_neighbour(slot, *other); });
}

bool awaits_reference(const Slot& slot, const std::deque<Slot>& slots) {
  const std::string& key = slot.worker->notice().reference_key;
  if (key.empty() || slot.worker->computes_reference()) return false;
  const auto computes_it = [&](const Slot& other) {
    return other.group == slot.group && other.worker && other.worker->computes_reference() &&
           other.worker->notice().reference_key == key;
  };
  return std::ranges::count(slot.group->references, key, &ReferenceResults::key) == 0 &&
         std::ranges::any_of(slots, computes_it);
}

}  // namespace

void assign_turns(std::deque<Slot>& slots, const std::function<bool(const Slot&)>& must_yield) {
  std::size_t last_position =
      std::ranges::max_element(slots, {}, &Slot::queue_position)->queue_position;
  std::vector<const Slot*> ahead;
  std::vector<Slot*> waiting;
  for (Slot& slot : slots) {
    if (slot.has_turn) ahead.push_back(&slot);
    if (!slot.wants_turn()) {
      slot.queue_position = 0;
      continue;
    }
    if (slot.queue_position == 0) slot.queue_position = ++last_position;
    if (!must_yield(slot)) waiting.push_back(&slot);
  }
  std::ranges::sort(waiting, {}, &Slot::queue_position);
  // One that waits holds back those behind it, or a host's cards could starve its CPU.
  for (Slot* slot : waiting) {
    slot->has_turn = !has_neighbour_among(*slot, ahead);
    if (slot->has_turn) slot->queue_position = 0;
    ahead.push_back(slot);
  }
}

void start_stages(std::deque<Slot>& slots) {
  std::vector<const Slot*> unconfirmed;
  for (const Slot& slot : slots) {
    if (slot.worker && !slot.worker->has_confirmed_orders()) unconfirmed.push_back(&slot);
  }
  for (Slot& slot : slots) {
    if (!slot.is(WorkerProcess::State::waiting) || slot.wants_turn()) continue;
    if (slot.has_turn && has_neighbour_among(slot, unconfirmed)) continue;
    if (awaits_reference(slot, slots)) continue;
    slot.worker->go({slot.shape_state().best_score}, slot.group->references);
  }
}

void pause_neighbours(std::deque<Slot>& slots) {
  std::vector<const Slot*> timed_cpus;
  for (const Slot& slot : slots) {
    if (slot.has_turn && slot.location.is_cpu) timed_cpus.push_back(&slot);
  }
  for (const bool pausing : {true, false}) {
    for (Slot& slot : slots) {
      if (!slot.worker) continue;
      // A CPU's first run starts before it can be announced, so one that waits is paused too.
      const bool must_pause =
          (slot.location.is_cpu && slot.wants_turn()) || has_neighbour_among(slot, timed_cpus);
      if (must_pause == pausing) slot.worker->pause(must_pause);
    }
  }
}

}  // namespace ocltune
