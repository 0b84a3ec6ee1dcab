#include "ocltune/store/file_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <thread>

#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto refresh_interval = 2s;
constexpr auto longest_silence = 30s;
constexpr auto longest_wait = 120s;

/// Containers on one host may number their processes apart.
const std::string& host_name() {
  static const std::string name = [] {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    std::error_code unknown;
    return host.data() + ("," + fs::read_symlink("/proc/self/ns/pid", unknown).string());
  }();
  return name;
}

std::string token_in(const std::string& link) {
  std::error_code gone;
  return fs::read_symlink(link, gone);
}

bool has_died(const std::string& token) {
  const auto process = static_cast<pid_t>(std::strtol(token.c_str(), nullptr, 10));
  return process > 0 && token.find("@" + host_name() + " ") != std::string::npos &&
         kill(process, 0) != 0 && errno == ESRCH;
}

/// It changes when the lock changes hands, and with each refresh.
std::string state_of(const std::string& link, const std::string& token) {
  struct stat status {};
  lstat(link.c_str(), &status);
  return fmt::format("{} {}", token, status.st_mtime);
}

/// A second link, named after the token, keeps two waiters from both removing the lock: the later
/// would remove the earlier's new one. False if this user may not remove it.
bool remove_abandoned(const std::string& link, const std::string& token) {
  const std::string claim = link + "." + content_hash(token).substr(0, 8);
  if (symlink("claim", claim.c_str()) != 0) return errno == EEXIST;
  const bool is_gone = token_in(link) != token || unlink(link.c_str()) == 0;
  unlink(claim.c_str());
  return is_gone;
}

std::optional<std::string> option_against_shared_locks(const mntent& mount) {
  const std::string_view type = mount.mnt_type;
  const auto has = [&](const char* option) { return hasmntopt(&mount, option) != nullptr; };
  if (type == "lustre" && !has("flock")) return has("localflock") ? "localflock" : "noflock";
  if (type == "cifs" && has("nobrl")) return "nobrl";
  if (type != "nfs" && type != "nfs4") return std::nullopt;
  for (const char* option : {"nolock", "local_lock=all", "local_lock=posix"}) {
    if (has(option)) return option;
  }
  return std::nullopt;
}

fs::path real_path(const fs::path& file) {
  std::error_code unreadable;
  const fs::path real = fs::weakly_canonical(fs::absolute(file), unreadable);
  return unreadable ? file : real;
}

}  // namespace

FileLock::FileLock(const fs::path& file) : link_(real_path(file).string() + ".in-use") {
  const Clock::time_point start = Clock::now();
  const std::string token =
      fmt::format("{}@{} {}", getpid(), host_name(), start.time_since_epoch().count());
  std::string state;
  Clock::time_point changed_at = start;
  for (auto pause = 200us; symlink(token.c_str(), link_.c_str()) != 0;
       pause = std::min(2 * pause, 8000us)) {
    if (errno != EEXIST) return;
    const std::string holder = token_in(link_);
    const Clock::time_point now = Clock::now();
    // Hosts' clocks may differ, so silence is timed on this one.
    if (std::string seen = state_of(link_, holder); seen != state) {
      state = std::move(seen);
      changed_at = now;
    }
    const bool is_abandoned =
        !holder.empty() && (has_died(holder) || now - changed_at > longest_silence);
    if (is_abandoned && !remove_abandoned(link_, holder)) return;
    if (now - start > longest_wait) {
      throw Error(fmt::format("{} is kept locked by process {}; if that has ended, remove {}",
                              file.string(), holder.substr(0, holder.find(',')), link_));
    }
    std::this_thread::sleep_for(pause);
  }
  token_ = token;
  refreshed_at_ = Clock::now();
}

FileLock::~FileLock() {
  if (!token_.empty() && token_in(link_) == token_) unlink(link_.c_str());
}

void FileLock::refresh() {
  if (token_.empty() || Clock::now() - refreshed_at_ < refresh_interval) return;
  if (token_in(link_) != token_) {
    throw Error(
        "another process took over " + link_ +
        " while this one was halted; what was stored before is safe, and the same command resumes");
  }
  utimensat(AT_FDCWD, link_.c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
  refreshed_at_ = Clock::now();
}

bool refuses_locks(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return false;
  struct flock request {
    .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 1
  };
  const bool is_refused = fcntl(descriptor, F_SETLK, &request) != 0 &&
                          (errno == ENOSYS || errno == ENOLCK || errno == EOPNOTSUPP);
  close(descriptor);
  return is_refused;
}

std::optional<std::string> mount_without_shared_locks(const fs::path& file,
                                                      const char* mount_table) {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent(mount_table, "re"), endmntent);
  const std::string path = real_path(file);
  std::optional<std::string> found;
  std::size_t longest = 0;
  mntent mount{};
  std::array<char, 8192> text{};
  while (table && getmntent_r(table.get(), &mount, text.data(), text.size()) != nullptr) {
    const std::string folder = fs::path(mount.mnt_dir) / "";
    if (!path.starts_with(folder) || folder.size() < longest) continue;
    longest = folder.size();
    found = option_against_shared_locks(mount);
    if (found) found = mount.mnt_type + (", " + *found);
  }
  return found;
}

}  // namespace ocltune
