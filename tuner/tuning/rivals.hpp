#pragma once

#include "ocltune/tuner/tuning/trial_history.hpp"

namespace ocltune {

/// Fills `winner.rivals` with the runners-up, with fast ones that differ from them, and with what
/// other entries of the problem name. Only configurations that several devices have measured can be
/// compared across them. It also gives the winner its problem's failures.
void note_rivals(const TrialHistory& history, const std::vector<BestEntry>& others,
                 BestEntry& winner);

/// The winner, its rivals and the default, as trials that a search can start from.
std::vector<Trial> trials_of(const BestEntry& entry);

/// The same choice over any measurements, which map a configuration's to_text() to its slowdown.
std::map<std::string, std::optional<double>> choose_rivals(
    const std::map<std::string, std::optional<double>>& slowdowns,
    const std::vector<BestEntry>& others);

}  // namespace ocltune
