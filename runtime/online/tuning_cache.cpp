#include "ocltune/runtime/online/tuning_cache.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <system_error>

#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

using Path = std::filesystem::path;

/// A compiler's log can be of any length.
constexpr std::size_t longest_failure = 500;

void require(bool succeeded, const char* action, const Path& path) {
  if (succeeded) return;
  const std::string cause = std::generic_category().message(errno);
  throw Error(std::string("cannot ") + action + " " + path.string() + ": " + cause);
}

/// Only the user may enter a folder that this makes.
void make_folders(const Path& folder) {
  Path made;
  for (const Path& part : folder) {
    made /= part;
    require(access(made.c_str(), F_OK) == 0 || mkdir(made.c_str(), 0700) == 0 || errno == EEXIST,
            "make the folder", made);
  }
}

Path user_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && cache[0] == '/') return cache;
  const char* home = std::getenv("HOME");
  if (home != nullptr && home[0] == '/') return Path(home) / ".cache";
  throw Error("neither XDG_CACHE_HOME nor HOME names a folder; give one for the tuning's results");
}

int open_private(const Path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW, 0600);
  require(descriptor >= 0, "open", path);
  return descriptor;
}

/// A candidate can take the whole machine down, so nothing may wait in its memory.
void write_to_disk(const Path& path, const std::string& text) {
  const Path unfinished = path.parent_path() / "unfinished";
  const TuningCache::File file(open_private(unfinished, O_WRONLY | O_CREAT | O_TRUNC));
  require(::write(file.descriptor(), text.data(), text.size()) == std::ssize(text) &&
              fsync(file.descriptor()) == 0 && rename(unfinished.c_str(), path.c_str()) == 0,
          "write", path);
  fsync(TuningCache::File(open_private(path.parent_path(), O_RDONLY)).descriptor());
}

}  // namespace

Path make_cache_folder(const char* folder) {
  if (folder != nullptr && folder[0] == '\0') throw Error("the cache folder's name is empty");
  Path root =
      folder != nullptr ? std::filesystem::absolute(folder) : user_cache_folder() / "ocltune";
  make_folders(root);
  require(access((root / ".").c_str(), W_OK) == 0, "write into", root);
  return root;
}

TuningCache::File::~File() {
  // A child process that has inherited the file would keep the lock.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

TuningCache::TuningCache(const Path& root, const std::string& problem_key,
                         const std::string& call_key)
    : folder_(root / content_hash(problem_key + std::to_string(geteuid()))),
      file_(folder_ / (content_hash(call_key) + ".json")) {
  make_folders(folder_);
  struct stat status {};
  require(lstat(folder_.c_str(), &status) == 0, "read", folder_);
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 022) != 0) {
    throw Error(folder_.string() + " is not a folder that only this user can write to");
  }
}

std::unique_ptr<TuningCache::File> TuningCache::try_lock() const {
  // The user may have emptied the cache.
  make_folders(folder_);
  auto file = std::make_unique<File>(open_private(folder_ / "lock", O_RDWR | O_CREAT));
  if (flock(file->descriptor(), LOCK_EX | LOCK_NB) == 0) return file;
  require(errno == EWOULDBLOCK, "lock", folder_);
  return nullptr;
}

std::vector<OnlineTrial> TuningCache::read() const {
  std::vector<OnlineTrial> trials;
  try {
    const Json json = Json::parse(std::ifstream(file_));
    for (const Json& item : json.at("trials")) {
      const OnlineTrial& trial = trials.emplace_back(
          OnlineTrial{item.at("config").get<Config>(), item.at("speedup").get<double>(),
                      item.at("has_led").get<bool>(), item.at("failure").get<std::string>()});
      if (trial.failure.empty() && !(std::isfinite(trial.speedup) && trial.speedup > 0)) return {};
    }
  } catch (const std::exception&) {
    return {};
  }
  return trials;
}

void TuningCache::write(const std::vector<OnlineTrial>& trials) const {
  Json json;
  for (const OnlineTrial& trial : trials) {
    json["trials"].push_back({{"config", trial.config},
                              {"speedup", trial.speedup},
                              {"has_led", trial.has_led},
                              {"failure", trial.failure.substr(0, longest_failure)}});
  }
  write_to_disk(file_, json_text(json, 2) + "\n");
}

Path TuningCache::mark_of(const Config& config) const {
  return folder_ / ("trying-" + content_hash(to_text(config)));
}

void TuningCache::mark(const Config& config) const {
  write_to_disk(mark_of(config), to_text(config) + "\n");
}

void TuningCache::unmark(const Config& config) const { unlink(mark_of(config).c_str()); }

bool TuningCache::is_marked(const Config& config) const {
  return access(mark_of(config).c_str(), F_OK) == 0;
}

}  // namespace ocltune
