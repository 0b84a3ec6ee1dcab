#include "ocltune/device/guarded_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "ocltune/device/failure.hpp"
#include "ocltune/device/poison.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Far above any device's alignment for sub-buffers.
constexpr std::size_t guard_block_bytes = std::size_t{64} * 1024;
constexpr std::size_t most_guard_blocks = 16;

/// The offset of the first byte of a buffer's part that differs from `expected`.
std::optional<std::size_t> first_change(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                                        std::size_t offset, std::string_view expected) {
  if (expected.empty()) return std::nullopt;
  void* mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, offset, expected.size());
  const std::string_view actual(static_cast<const char*>(mapped), expected.size());
  std::optional<std::size_t> change;
  if (actual != expected) change = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  queue.enqueueUnmapMemObject(buffer, mapped);
  queue.finish();
  return change;
}

}  // namespace

GuardedBuffer::GuardedBuffer(Session& session, std::string name, Scalar scalar, std::size_t bytes,
                             std::uint64_t seed)
    : queue_(session.queue()), name_(std::move(name)), scalar_(scalar), seed_(seed), bytes_(bytes) {
  const DeviceInfo& device = session.info();
  const std::size_t limit = device.limit("max_mem_alloc_size");
  if (bytes > limit) {
    throw Error(
        fmt::format("the buffer '{}' is too large: it needs {} bytes, and {} allows {} in one "
                    "buffer; use a smaller size",
                    name_, bytes, device.name, limit));
  }
  guard_bytes_ =
      guard_block_bytes * std::min(most_guard_blocks, 2 * (bytes / guard_block_bytes) + 1);
  if (device.platform == "Oclgrind" || bytes + 2 * guard_bytes_ > limit) guard_bytes_ = 0;
  choose_poison(0);

  // OpenCL has no empty buffers.
  const cl_buffer_region region{guard_bytes_, std::max<std::size_t>(bytes, 1)};
  whole_ = cl::Buffer(session.context(), CL_MEM_READ_WRITE, region.size + 2 * guard_bytes_);
  memory_ = whole_;
  if (guard_bytes_ == 0) return;
  write_guards();
  memory_ = whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

void GuardedBuffer::choose_poison(std::size_t turn) {
  if (!poison_.empty() && turn == poison_turn_) return;
  poison_turn_ = turn;
  // Successive seeds give different poison even in one byte.
  poison_ = poison_scalar(scalar_, turn, std::mt19937_64(seed_)() << 8 | (seed_ % 4 + 0x20));
}

void GuardedBuffer::vary_guards(std::size_t turn) {
  if (std::exchange(guard_turn_, turn) != turn) write_guards();
}

void GuardedBuffer::write_guards() {
  if (guard_bytes_ == 0) return;
  // Each buffer has its own guards, so that copying one's into another's shows.
  std::mt19937_64 random(seed_ + std::hash<std::string>()(name_));
  guard_.clear();
  while (guard_.size() < 4096) guard_ += poison_scalar(scalar_, guard_turn_, random());
  while (guard_.size() < guard_bytes_) guard_ += guard_;
  guard_.resize(guard_bytes_);
  for (const std::size_t offset : {std::size_t{0}, guard_bytes_ + bytes_}) {
    queue_.enqueueWriteBuffer(whole_, CL_TRUE, offset, guard_bytes_, guard_.data());
  }
}

void GuardedBuffer::write(std::string_view data) {
  if (!data.empty()) queue_.enqueueWriteBuffer(memory_, CL_TRUE, 0, data.size(), data.data());
}

std::string_view GuardedBuffer::read() {
  host_copy_.resize(bytes_);
  if (bytes_ > 0) queue_.enqueueReadBuffer(memory_, CL_TRUE, 0, bytes_, host_copy_.data());
  return host_copy_;
}

void GuardedBuffer::poison() {
  if (bytes_ == 0) return;
  // After a fill, Oclgrind takes a buffer for uninitialised, whatever kernels then write into it.
  if (guard_bytes_ == 0) {
    std::string all = poison_;
    while (all.size() < bytes_) all += all;
    return write(std::string_view(all).substr(0, bytes_));
  }
  const cl_int code = clEnqueueFillBuffer(queue_(), memory_(), poison_.data(), poison_.size(), 0,
                                          bytes_, 0, nullptr, nullptr);
  if (code != CL_SUCCESS) throw cl::Error(code, "clEnqueueFillBuffer");
  queue_.finish();
}

void GuardedBuffer::check_guards() const {
  if (const auto change = first_change(queue_, whole_, 0, guard_)) {
    throw Failure(Status::bad_write,
                  fmt::format("wrote before the start of '{}', at element -{}", name_,
                              (guard_bytes_ - *change - 1) / poison_.size() + 1));
  }
  if (const auto change = first_change(queue_, whole_, guard_bytes_ + bytes_, guard_)) {
    throw Failure(Status::bad_write,
                  fmt::format("wrote past the end of '{}', at element {} of {}", name_,
                              (bytes_ + *change) / poison_.size(), bytes_ / poison_.size()));
  }
}

bool GuardedBuffer::holds(std::string_view data) const {
  return !first_change(queue_, memory_, 0, data);
}

void GuardedBuffer::check_unchanged(std::string_view data) const {
  if (const auto change = first_change(queue_, memory_, 0, data)) {
    throw Failure(Status::bad_write, fmt::format("wrote into the input '{}', at element {}; if "
                                                 "that is meant, mark it as output or scratch",
                                                 name_, *change / poison_.size()));
  }
}

}  // namespace ocltune
