#pragma once

#include <string>

#include "ocltune/kernels/probe/floors.hpp"

namespace ocltune::cli {

/// On standard error.
void print_note(const std::string& note);
void print_roofline(const WinnerRoofline& roofline);
void print_floors(const VariantFloors& floors);

}  // namespace ocltune::cli
