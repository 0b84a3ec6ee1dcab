#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

namespace ocltune {

/// Keeps other processes from a file, also those on other hosts where the file system's own locks
/// do not reach them. It is a symbolic link beside the file, as making one is atomic everywhere.
class FileLock {
 public:
  /// Waits for its turn. It takes over from a holder that has died on this host, or has given no
  /// sign of life for 30 s. Where no link can be made, as in a read-only folder, it holds nothing.
  explicit FileLock(const std::filesystem::path& file);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// Gives a sign of life, if one is due.
  void refresh();

 private:
  std::string link_;
  /// "PID@HOST TIME"; empty if nothing is held.
  std::string token_;
  std::chrono::steady_clock::time_point refreshed_at_;
};

/// The file system answers a request for a lock with an error. This releases the locks that the
/// process holds on the file.
bool refuses_locks(const std::filesystem::path& file);

/// The type and option of the mount that holds `file`, such as "lustre, localflock", if its locks
/// do not work across hosts.
std::optional<std::string> mount_without_shared_locks(const std::filesystem::path& file,
                                                      const char* mount_table = "/proc/mounts");

}  // namespace ocltune
