#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ocltune::capture {

/// Environment variables to set. An empty value removes one.
using EnvironmentChanges = std::map<std::string, std::string>;

/// What makes a program load the layer, and build from source where it would take cached binaries.
/// With `preloads_loader`, the system's loader takes the place of one that the program brings.
/// Throws Error if the layer is not installed with this program.
EnvironmentChanges layer_environment(bool preloads_loader);

/// Lets OpenCV cache its binaries after all, but in a folder where the layer knows their sources.
/// Building them anew would add about 20 ms to each start for each of its programs. Nothing changes
/// if the folder cannot be made.
void keep_binaries_in(const std::filesystem::path& folder, EnvironmentChanges& changes);

/// The exit statuses that shells give.
constexpr int exit_cannot_run = 126;
constexpr int exit_not_found = 127;

/// Replaces this process with the program. It returns only on failure, with the error's number.
int become_program(const std::vector<std::string>& command, const EnvironmentChanges& changes);

struct ProgramEnd {
  /// The error's number, if it could not be started.
  int start_error = 0;
  int wait_status = 0;
};

/// Runs the program with this process's streams, and passes on the signals that are sent here.
ProgramEnd run_in_foreground(const std::vector<std::string>& command,
                             const EnvironmentChanges& changes);

/// For a program none of whose processes loaded the layer: why, as far as that can be told.
std::string why_layer_was_not_loaded(const std::string& program);

}  // namespace ocltune::capture
