#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace ocltune::capture {

/// In a folder of captures, where ocltune keeps what is not for editing.
constexpr const char* own_folder = ".ocltune";

/// The launches of one kernel at one shape.
struct ProfileLine {
  std::string kernel;
  std::string shape;
  std::string device;
  std::size_t launches = 0;
  double time_ms = 0;
  /// The name of its problem file. Empty if it has none.
  std::string file;
  /// Why it has none, or what is unusual about it.
  std::string note;
};

/// Where the device's time went in one run of a program.
struct RunProfile {
  std::vector<std::string> command;
  double elapsed_ms = 0;
  /// The slowest first.
  std::vector<ProfileLine> lines;

  double device_ms() const;
};

/// A problem file as `capture` left it.
struct WrittenProblem {
  std::string name;
  std::string source_folder;
  /// Of the file and its sources, to tell whether they were edited.
  std::string hash;
};

/// All that has been captured into a folder.
struct Profile {
  std::vector<RunProfile> runs;
  /// By the file's name.
  std::map<std::string, WrittenProblem> written;
};

/// Empty for a folder that holds no capture.
Profile read_profile(const std::filesystem::path& folder);
void write_profile(const std::filesystem::path& folder, const Profile& profile);

/// The files FOLDER/*.json, in the order of their names.
std::vector<std::filesystem::path> problem_files(const std::filesystem::path& folder);

}  // namespace ocltune::capture
