#pragma once

#include <deque>
#include <functional>

#include "ocltune/measure/pool/slot.hpp"

namespace ocltune {

/// Workers that need their hardware alone get it in the order of asking, unless `must_yield` holds
/// them back.
void assign_turns(std::deque<Slot>& slots, const std::function<bool(const Slot&)>& must_yield);

/// Pauses the workers on each host whose CPU is being timed, and resumes the rest.
void pause_neighbours(std::deque<Slot>& slots);

/// Lets each waiting worker start its stage, once it has any turn that it needs and its neighbours
/// are known to be paused.
void start_stages(std::deque<Slot>& slots);

}  // namespace ocltune
