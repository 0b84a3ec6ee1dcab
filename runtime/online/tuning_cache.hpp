#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "ocltune/runtime/online/candidates.hpp"

namespace ocltune {

/// Makes `folder`, or for null `ocltune` in the user's cache folder, and returns its absolute path.
/// Throws Error if it cannot be written to.
std::filesystem::path make_cache_folder(const char* folder);

/// What has been tried of one problem on one device and driver. Any thread or process may read;
/// only the holder of the lock writes. Throws Error where the disk refuses.
class TuningCache {
 public:
  /// Closes a file, which also gives up its lock.
  class File {
   public:
    explicit File(int descriptor) : descriptor_(descriptor) {}
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File();
    int descriptor() const { return descriptor_; }

   private:
    int descriptor_;
  };

  /// `problem_key` names the folder, and `call_key` the file of trials in it.
  TuningCache(const std::filesystem::path& root, const std::string& problem_key,
              const std::string& call_key);

  /// Null while another holds it.
  std::unique_ptr<File> try_lock() const;

  /// None if the file is missing or damaged.
  std::vector<OnlineTrial> read() const;
  void write(const std::vector<OnlineTrial>& trials) const;

  /// A mark is on disk while a configuration is tried. If it stays, the process has died, and it
  /// bars the configuration at all sizes.
  void mark(const Config& config) const;
  void unmark(const Config& config) const;
  bool is_marked(const Config& config) const;

 private:
  std::filesystem::path mark_of(const Config& config) const;

  std::filesystem::path folder_;
  std::filesystem::path file_;
};

}  // namespace ocltune
