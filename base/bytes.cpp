#include "ocltune/base/bytes.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <mutex>

#include "ocltune/base/files.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Less than this costs little to copy, and is not worth a file descriptor.
constexpr std::size_t least_shared_bytes = mebibyte;

/// One file of shared memory, as this process has it.
struct Mapping {
  int descriptor;
  void* start;
  std::size_t size;

  Mapping(int file, std::size_t bytes)
      // Read-only pages also keep a candidate's stray write from reaching the other workers.
      : descriptor(file),
        start(mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0)),
        size(bytes) {}
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() {
    if (start != MAP_FAILED) munmap(start, size);
    close(descriptor);
  }
};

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
  struct stat status {};
  if (fstat(descriptor, &status) != 0) fail(descriptor);
  // Data that come back from a worker, as a reference's inputs do, are not mapped a second time.
  static std::mutex mutex;
  static std::map<ino_t, std::weak_ptr<const Mapping>> mappings;
  const std::lock_guard lock(mutex);
  std::erase_if(mappings, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const Mapping> mapping = mappings[status.st_ino].lock();
  if (mapping) {
    close(descriptor);
  } else {
    mapping = std::make_shared<const Mapping>(descriptor, static_cast<std::size_t>(status.st_size));
    if (mapping->start == MAP_FAILED) fail(-1);
    mappings[status.st_ino] = mapping;
  }
  Bytes bytes;
  bytes.owner_ = mapping;
  bytes.view_ = {static_cast<const char*>(mapping->start), mapping->size};
  bytes.location_ = fmt::format("/proc/{}/fd/{}", getpid(), mapping->descriptor);
  return bytes;
}

}  // namespace ocltune
