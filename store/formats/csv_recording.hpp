#pragma once

#include <filesystem>
#include <string_view>

#include "ocltune/store/formats/recording.hpp"

namespace ocltune {

/// A row of such a status may hold a lower bound in place of its time.
inline bool has_bound(Status status) {
  return status == Status::too_slow || status == Status::timeout;
}

/// From the file's text. Throws Error, naming the file and the line.
Recording read_csv_recording(const std::filesystem::path& file, std::string_view text,
                             const std::vector<std::string>& metrics);

}  // namespace ocltune
