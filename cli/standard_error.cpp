#include "ocltune/cli/standard_error.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "ocltune/base/held_signals.hpp"

namespace ocltune::cli {
namespace {

ssize_t write_or_drop(void* /*cookie*/, const char* bytes, std::size_t size) {
  HeldSignals held({SIGPIPE});
  for (std::size_t done = 0; done < size;) {
    const ssize_t written = write(STDERR_FILENO, bytes + done, size - done);
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) break;
    done += written;
  }
  held.discard(SIGPIPE);
  return static_cast<ssize_t>(size);
}

}  // namespace

void ignore_standard_error_failures() {
  // The next file to be opened would take a closed stream's number, and receive the messages.
  if (fcntl(STDERR_FILENO, F_GETFD) < 0) {
    const int sink = open("/dev/null", O_WRONLY);
    if (sink != STDERR_FILENO) {
      dup2(sink, STDERR_FILENO);
      close(sink);
    }
  }
  if (std::FILE* stream = fopencookie(nullptr, "w", {.write = write_or_drop})) {
    std::setvbuf(stream, nullptr, _IONBF, 0);
    stderr = stream;
  }
}

}  // namespace ocltune::cli
