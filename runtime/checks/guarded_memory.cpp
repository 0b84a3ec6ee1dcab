#include "ocltune/runtime/checks/guarded_memory.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "ocltune/runtime/checks/poison.hpp"

namespace ocltune {
namespace {

/// Far above any device's alignment for sub-buffers.
constexpr std::size_t guard_block_bytes = std::size_t{64} * 1024;
constexpr std::size_t most_guard_blocks = 16;
constexpr std::size_t longest_pattern_bytes = 128;

}  // namespace

GuardedMemory::GuardedMemory(cl_command_queue queue, const DeviceInfo& device, std::string name,
                             Scalar scalar, std::size_t bytes, std::uint64_t seed, CheckCall check)
    : check_(check),
      queue_(retained(queue)),
      name_(std::move(name)),
      is_cpu_(device.is_cpu()),
      scalar_(scalar),
      seed_(seed),
      bytes_(bytes) {
  const std::size_t limit = device.limit("max_mem_alloc_size");
  if (bytes > limit) {
    throw Error("the buffer '" + name_ + "' is too large: it needs " + std::to_string(bytes) +
                " bytes, and " + device.name + " allows " + std::to_string(limit) +
                " in one buffer; use a smaller size");
  }
  guard_bytes_ =
      guard_block_bytes * std::min(most_guard_blocks, 2 * (bytes / guard_block_bytes) + 1);
  if (device.platform == "Oclgrind" || bytes + 2 * guard_bytes_ > limit) guard_bytes_ = 0;
  choose_poison(0);

  // OpenCL has no empty buffers.
  const cl_buffer_region region{guard_bytes_, std::max<std::size_t>(bytes, 1)};
  cl_int code = CL_SUCCESS;
  whole_.reset(clCreateBuffer(queue_info<cl_context>(queue, CL_QUEUE_CONTEXT), CL_MEM_READ_WRITE,
                              region.size + 2 * guard_bytes_, nullptr, &code));
  check_("clCreateBuffer", code);
  if (guard_bytes_ == 0) return;
  write_guards();
  part_.reset(clCreateSubBuffer(whole_.get(), CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                &region, &code));
  check_("clCreateSubBuffer", code);
}

void GuardedMemory::choose_poison(std::size_t turn) {
  if (!poison_.empty() && turn == poison_turn_) return;
  poison_turn_ = turn;
  // Successive seeds give different poison even in one byte.
  poison_ = poison_scalar(scalar_, turn, std::mt19937_64(seed_)() << 8 | (seed_ % 4 + 0x20));
}

void GuardedMemory::vary_guards(std::size_t turn) {
  if (std::exchange(guard_turn_, turn) != turn) write_guards();
}

void GuardedMemory::write_guards() {
  if (guard_bytes_ == 0) return;
  // Each buffer has its own guards, so that copying one's into another's shows.
  std::mt19937_64 random(seed_ + std::hash<std::string>()(name_));
  guard_.clear();
  while (guard_.size() < 4096) guard_ += poison_scalar(scalar_, guard_turn_, random());
  while (guard_.size() < guard_bytes_) guard_ += guard_;
  guard_.resize(guard_bytes_);
  write_at(whole_.get(), 0, guard_);
  write_at(whole_.get(), guard_bytes_ + bytes_, guard_);
}

void GuardedMemory::write_at(cl_mem memory, std::size_t offset, std::string_view data) {
  if (data.empty()) return;
  check_("clEnqueueWriteBuffer",
         clEnqueueWriteBuffer(queue_.get(), memory, CL_TRUE, offset, data.size(), data.data(), 0,
                              nullptr, nullptr));
}

void GuardedMemory::write(std::string_view data) { write_at(handle(), 0, data); }

std::string_view GuardedMemory::read() {
  host_copy_.resize(bytes_);
  if (bytes_ == 0) return host_copy_;
  check_("clEnqueueReadBuffer", clEnqueueReadBuffer(queue_.get(), handle(), CL_TRUE, 0, bytes_,
                                                    host_copy_.data(), 0, nullptr, nullptr));
  return host_copy_;
}

void GuardedMemory::poison() {
  if (bytes_ == 0) return;
  // After a fill, Oclgrind takes a buffer for uninitialised, whatever kernels then write into it.
  if (guard_bytes_ == 0) {
    std::string all = poison_;
    while (all.size() < bytes_) all += all;
    return write(std::string_view(all).substr(0, bytes_));
  }
  const auto fill = [&](std::string_view pattern, std::size_t offset, std::size_t bytes) {
    if (bytes == 0) return;
    check_("clEnqueueFillBuffer",
           clEnqueueFillBuffer(queue_.get(), handle(), pattern.data(), pattern.size(), offset,
                               bytes, 0, nullptr, nullptr));
  };
  // A CPU's driver stores one pattern at a time, so a long one is several times faster.
  std::string pattern = poison_;
  while (is_cpu_ && pattern.size() < longest_pattern_bytes) pattern += pattern;
  const std::size_t whole = bytes_ / pattern.size() * pattern.size();
  fill(pattern, 0, whole);
  fill(poison_, whole, bytes_ - whole);
  check_("clFinish", clFinish(queue_.get()));
}

void GuardedMemory::look_into(cl_mem memory, std::size_t offset, std::size_t bytes,
                              const Reader& reader) const {
  if (bytes == 0) return reader({});
  cl_int code = CL_SUCCESS;
  void* mapped = clEnqueueMapBuffer(queue_.get(), memory, CL_TRUE, CL_MAP_READ, offset, bytes, 0,
                                    nullptr, nullptr, &code);
  check_("clEnqueueMapBuffer", code);
  reader({static_cast<const char*>(mapped), bytes});
  check_("clEnqueueUnmapMemObject",
         clEnqueueUnmapMemObject(queue_.get(), memory, mapped, 0, nullptr, nullptr));
  check_("clFinish", clFinish(queue_.get()));
}

/// The offset of the first byte of a buffer's part that differs from `expected`.
std::optional<std::size_t> GuardedMemory::first_change(cl_mem memory, std::size_t offset,
                                                       std::string_view expected) const {
  std::optional<std::size_t> change;
  look_into(memory, offset, expected.size(), [&](std::string_view actual) {
    if (actual != expected) change = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  });
  return change;
}

std::optional<std::string> GuardedMemory::stray_write() const {
  if (const auto change = first_change(whole_.get(), 0, guard_)) {
    return "wrote before the start of '" + name_ + "', at element -" +
           std::to_string((guard_bytes_ - *change - 1) / poison_.size() + 1);
  }
  if (const auto change = first_change(whole_.get(), guard_bytes_ + bytes_, guard_)) {
    return "wrote past the end of '" + name_ + "', at element " +
           std::to_string((bytes_ + *change) / poison_.size()) + " of " +
           std::to_string(bytes_ / poison_.size());
  }
  return std::nullopt;
}

std::optional<std::string> GuardedMemory::write_into(std::string_view data) const {
  const auto change = first_change(handle(), 0, data);
  if (!change) return std::nullopt;
  return "wrote into the input '" + name_ + "', at element " +
         std::to_string(*change / poison_.size());
}

}  // namespace ocltune
