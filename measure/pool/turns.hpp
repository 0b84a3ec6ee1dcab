#pragma once

#include <deque>
#include <functional>

#include "ocltune/measure/pool/slot.hpp"

namespace ocltune {

/// Lets the waiting workers go on. Those that need their hardware alone get it in the order of
/// asking, unless `must_yield` holds them back.
void grant_turns(std::deque<Slot>& slots, const std::function<bool(const Slot&)>& must_yield);

/// Pauses the workers on each host whose CPU is being timed, and resumes the rest.
void pause_bystanders(std::deque<Slot>& slots);

}  // namespace ocltune
