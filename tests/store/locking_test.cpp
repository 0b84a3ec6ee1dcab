#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdarg>
#include <filesystem>

#include "ocltune/base/files.hpp"
#include "ocltune/store/file_lock.hpp"
#include "ocltune/store/store.hpp"

namespace {

/// As seen between two hosts under Lustre's options `flock`, `localflock` and `noflock`.
enum class Locks { work, have_no_effect, are_refused };
Locks locks = Locks::work;

int control_file(int descriptor, int command, void* argument) {
  const bool is_lock = command == F_SETLK || command == F_SETLKW || command == F_GETLK;
  if (!is_lock || locks == Locks::work) {
    return static_cast<int>(syscall(SYS_fcntl, descriptor, command, argument));
  }
  if (command == F_GETLK) static_cast<struct flock*>(argument)->l_type = F_UNLCK;
  errno = ENOSYS;
  return locks == Locks::are_refused ? -1 : 0;
}

}  // namespace

// These take the place of the C library's, for SQLite too.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fcntl(int descriptor, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  return control_file(descriptor, command, argument);
}
extern "C" int fcntl64(int, int, ...) __attribute__((alias("fcntl")));

namespace ocltune::testing {
namespace {

/// Starts a process that ends with status 0 unless `work` throws.
template <typename Work>
pid_t start(Work work) {
  const pid_t process = fork();
  if (process != 0) return process;
  try {
    work();
  } catch (const std::exception&) {
    _exit(1);
  }
  _exit(0);
}

bool succeeds(pid_t process) {
  int status = 1;
  waitpid(process, &status, 0);
  return status == 0;
}

TEST_CASE("processes lose no trial where the file system's locks do not work") {
  for (const Locks kind : {Locks::have_no_effect, Locks::are_refused}) {
    const TemporaryFolder folder;
    const Study study{.key = "key", .name = "name", .device = {.type = "host"}};
    std::vector<pid_t> writers(3);
    for (std::size_t writer = 0; writer < writers.size(); ++writer) {
      writers[writer] = start([&] {
        locks = kind;
        Store store(folder.path("store.db"));
        for (int index = 0; index < 15; ++index) {
          store.record(study, {.config = {{"WRITER", writer}, {"INDEX", index}}, .time_ms = 1});
          store.trials(study);
        }
      });
    }
    for (const pid_t writer : writers) CHECK(succeeds(writer));
    CHECK(Store(folder.path("store.db")).trials(study).size() == 45);
  }
}

TEST_CASE("the lock of a process that died is taken over, and leaves no trace") {
  const TemporaryFolder folder;
  REQUIRE(succeeds(start([&] {
    const FileLock lock(folder.path("store.db"));
    _exit(0);
  })));
  CHECK_FALSE(std::filesystem::is_empty(folder.path()));
  { const FileLock lock(folder.path("store.db")); }
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("a file system whose locks do not reach other hosts is named") {
  const TemporaryFolder folder;
  const std::string table = folder.write("mounts", R"(root / ext4 rw 0 0
a:/a /net/local lustre rw,localflock 0 0
a:/b /net/none lustre rw,lazystatfs 0 0
a:/c /net/none/good lustre rw,flock 0 0
b:/d /net/nfs nfs rw,nolock,local_lock=all 0 0
b:/e /net/nfs4 nfs4 rw,local_lock=none 0 0
)");
  const auto cause = [&](const char* file) {
    return mount_without_shared_locks(file, table.c_str()).value_or("");
  };
  CHECK(cause("/net/local/store.db") == "lustre, localflock");
  CHECK(cause("/net/none/store.db") == "lustre, noflock");
  CHECK(cause("/net/nfs/store.db") == "nfs, nolock");
  for (const char* file :
       {"/net/none/good/store.db", "/net/nfs4/store.db", "/net/localhost/store.db"}) {
    CHECK(cause(file).empty());
  }
  locks = Locks::are_refused;
  const std::optional<std::string> caution = lock_caution(folder.path("store.db"));
  locks = Locks::work;
  CHECK(caution);
}

}  // namespace
}  // namespace ocltune::testing
