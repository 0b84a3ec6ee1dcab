#pragma once

namespace ocltune {

/// What a launcher starts: a process that runs the worker as its child, and passes its messages on.
/// It pauses and replaces the worker from afar, and outlives its crashes. So a crash costs no place
/// in a queue, and can be told from the loss of the whole job step.
[[noreturn]] void serve_as_relay();

}  // namespace ocltune
