#include "ocltune/measure/worker/shape_handlers.hpp"

#include <malloc.h>

#include <algorithm>

#include "ocltune/base/files.hpp"

namespace ocltune {
namespace {

/// A workload keeps its inputs and expected outputs on the host, so the heap grows with what it
/// takes of the device too.
bool is_memory_short(const DeviceInfo& device) {
  const struct mallinfo2 heap = mallinfo2();
  const std::size_t share = device.type == "host" ? 0 : device.limit("global_mem_size") / 8;
  return heap.uordblks + heap.hblkhd >
         std::clamp<std::size_t>(share, 512 * mebibyte, 2048 * mebibyte);
}

}  // namespace

ShapeHandlers::ShapeHandlers(const Setup& setup, const DeviceInfo& device, WorkloadType type,
                             Session* session, Instruments* instruments, CoordinatorLink& link)
    : setup_(setup),
      device_(device),
      type_(std::move(type)),
      session_(session),
      instruments_(instruments),
      link_(link),
      own_(setup, device, type_, session, instruments, link) {}

RequestHandler& ShapeHandlers::of(const Request& request) {
  if (request.shape.empty()) return own_;
  const auto known = std::ranges::find_if(shapes_, [&](const AtShape& shape) {
    return shape.setup.problem.plan.sizes == request.shape;
  });
  if (known != shapes_.end()) {
    shapes_.splice(shapes_.begin(), shapes_, known);
  } else {
    AtShape& shape = shapes_.emplace_front();
    shape.setup = setup_;
    shape.setup.problem.plan.sizes = request.shape;
    shape.setup.problem.check_sizes = request.shape_check_sizes;
    shape.handler.emplace(shape.setup, device_, type_, session_, instruments_, link_);
  }
  while (shapes_.size() > 1 && is_memory_short(device_)) shapes_.pop_back();
  return shapes_.front().handler.value();
}

}  // namespace ocltune
