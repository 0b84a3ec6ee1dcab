#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "ocltune/draft/capture/captured_problem.hpp"
#include "ocltune/draft/capture/profile.hpp"

namespace ocltune::capture {

/// Links the folder's data files into a recording's. They then count towards its limit, and are not
/// stored again.
void link_stored_data(const std::filesystem::path& folder, const std::filesystem::path& recording);

/// Adds one run's problems to a folder, and leaves alone whatever the user has edited or added.
/// An earlier capture of the same command gives way to it. Captures into one folder take turns.
class CaptureFolder {
 public:
  CaptureFolder(std::filesystem::path folder, const std::vector<std::string>& command);
  CaptureFolder(const CaptureFolder&) = delete;
  CaptureFolder& operator=(const CaptureFolder&) = delete;
  ~CaptureFolder();

  /// Copies a program's source and headers, and returns the main file's path within the folder.
  std::string add_source(const std::filesystem::path& program);

  /// Takes the data files that the problem names from the recording.
  void add_data(const CapturedProblem& problem, const std::filesystem::path& recording);
  const std::filesystem::path& path() const { return folder_; }

  struct Added {
    std::string file;
    /// The user has changed the file of this launch, so it stays.
    bool is_edited = false;
  };
  /// Its data must have been added.
  Added add_problem(const CapturedProblem& problem);

  /// Keeps the run's profile, and removes what only the earlier capture needed.
  void finish(const RunProfile& run);

 private:
  std::string hash_of(const std::string& file, const std::string& source_folder) const;
  bool is_unedited(const std::string& file) const;
  /// Notes the file's data and sources as ones that may no longer be needed.
  void retire(const std::string& file);
  void remove_unused();

  std::filesystem::path folder_;
  int lock_ = -1;
  Profile profile_;
  /// The files of the earlier capture of this command, which no other run shares.
  std::set<std::string> replaceable_;
  /// Paths within the folder.
  std::set<std::string> doubtful_;
};

}  // namespace ocltune::capture
