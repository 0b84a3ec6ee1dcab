#include "ocltune/base/bytes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "ocltune/base/files.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Less than this costs little to copy, and is not worth a file descriptor.
constexpr std::size_t least_shared_bytes = mebibyte;

[[noreturn]] void fail(int descriptor) {
  const std::string cause = std::strerror(errno);
  if (descriptor >= 0) close(descriptor);
  throw Error("cannot share data with the workers: " + cause);
}

}  // namespace

Bytes::Bytes(std::string content) {
  const auto text = std::make_shared<const std::string>(std::move(content));
  view_ = *text;
  owner_ = text;
}

Bytes Bytes::shared_copy(std::string_view content) {
  if (content.size() < least_shared_bytes) return std::string(content);
  const int descriptor = memfd_create("ocltune", MFD_CLOEXEC);
  if (descriptor < 0) fail(descriptor);
  while (!content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) fail(descriptor);
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
  return mapped(descriptor);
}

Bytes Bytes::from_location(const std::string& location) {
  const int descriptor = open(location.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail(descriptor);
  return mapped(descriptor);
}

Bytes Bytes::last(std::size_t count) const {
  Bytes end = *this;
  end.view_ = view_.substr(size() - count);
  return end;
}

Bytes Bytes::mapped(int descriptor) {
  const auto size = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
  // Read-only pages also keep a candidate's stray write from reaching the other workers.
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
  if (start == MAP_FAILED) fail(descriptor);
  Bytes bytes;
  bytes.owner_ = std::shared_ptr<void>(start, [=](void* address) {
    munmap(address, size);
    close(descriptor);
  });
  bytes.view_ = {static_cast<const char*>(start), size};
  bytes.location_ = fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
  return bytes;
}

}  // namespace ocltune
