#include "ocltune/runtime/plan_memory.hpp"

#include <algorithm>

#include "ocltune/runtime/generated_fill.hpp"

namespace ocltune {
namespace {

constexpr Region origin = {0, 0, 0};

}  // namespace

PlanMemory::PlanMemory(const BoundPlan& plan, cl_context context,
                       std::function<cl_command_queue()> next_queue)
    : plan_(plan), context_(context), next_queue_(std::move(next_queue)) {
  for (const BoundBuffer& buffer : plan.buffers()) {
    positions_[buffer.spec.name] = slots_.size();
    slots_.push_back({buffer});
  }
}

void PlanMemory::bind(std::span<const PassedBuffer> passed) {
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    slot.passed = passed[index];
    slot.memory = slot.passed.memory != nullptr ? slot.passed.memory : slot.own.memory.get();
  }
}

BufferView PlanMemory::view(const std::string& name) const {
  const Slot& slot = at(name);
  return {slot.memory, slot.bound.spec.type, slot.bytes()};
}

cl_mem PlanMemory::made(DeviceMemory& memory, const Slot& like) {
  if (!memory.memory) {
    const PlanBuffer& spec = like.bound.spec;
    // A plan of version 1 knows a buffer's size only from what is passed.
    const Region region =
        spec.image.empty() ? Region{like.bytes() / spec.type.bytes(), 1, 1} : like.bound.region;
    memory =
        at_place("buffers." + spec.name, [&] { return create_memory(context_, spec, region); });
    allocated_bytes_ += like.bytes();
  }
  return memory.memory.get();
}

void PlanMemory::allocate(const std::string& name,
                          const std::function<cl_mem(const BoundBuffer&)>& provide) {
  Slot& slot = at(name);
  if (provide) {
    cl_mem provided = provide(slot.bound);
    check_call("clRetainMemObject", clRetainMemObject(provided));
    slot.own.memory.reset(provided);
  }
  slot.memory = made(slot.own, slot);
}

void PlanMemory::fill(const std::string& name, bool is_needed_again) {
  Slot& slot = at(name);
  const auto& [spec, region, bytes] = slot.bound;
  const bool has_fill = spec.fill.kind != Fill::Kind::none;
  if (bytes == 0 || (!has_fill && spec.is_writable())) return;
  if (spec.image.empty() && (!has_fill || spec.fill.kind == Fill::Kind::constant)) {
    const std::string element =
        encode(spec.type.scalar, has_fill ? spec.fill.values.front().evaluate(plan_.scope()) : 0);
    check_call("clEnqueueFillBuffer",
               clEnqueueFillBuffer(next_queue_(), slot.memory, element.data(), element.size(), 0,
                                   bytes, 0, nullptr, nullptr));
    return;
  }
  // A blocking write would wait for all that the application has enqueued, so it is a copy.
  if (!slot.first_content) {
    std::string content = has_fill
                              ? generated_fill(spec, bytes, plan_.scope(), plan_.plan().sizes, 0)
                              : std::string(bytes, '\0');
    slot.first_content = create_object("clCreateBuffer", clCreateBuffer, context_,
                                       CL_MEM_COPY_HOST_PTR, bytes, content.data());
    if (is_needed_again) allocated_bytes_ += bytes;
  }
  if (spec.image.empty()) {
    copy(slot.first_content.get(), slot, slot.memory, slot);
  } else {
    check_call("clEnqueueCopyBufferToImage",
               clEnqueueCopyBufferToImage(next_queue_(), slot.first_content.get(), slot.memory, 0,
                                          origin.data(), region.data(), 0, nullptr, nullptr));
  }
  if (!is_needed_again) slot.first_content.reset();
}

void PlanMemory::use_copy(const std::string& name) {
  Slot& slot = at(name);
  copy(slot.memory, slot, made(slot.own, slot), slot);
  slot.memory = slot.own.memory.get();
}

void PlanMemory::use_original(const std::string& name) {
  Slot& slot = at(name);
  slot.memory = slot.passed.memory;
}

void PlanMemory::undo_swaps(const BufferNames& names, bool only_outputs) {
  const auto is_moved = [&](const Slot& slot) {
    const PlanBuffer& spec = slot.bound.spec;
    return (spec.output || !only_outputs) && names.resolve(spec.name) != spec.name;
  };
  const auto holder = [&](const Slot& slot) -> Slot& {
    return at(names.resolve(slot.bound.spec.name));
  };
  for (const Slot& slot : slots_) {
    if (!is_moved(slot)) continue;
    Slot& from = holder(slot);
    if (is_moved(from)) copy(from.memory, from, made(from.spare, from), from);
  }
  for (const Slot& slot : slots_) {
    if (!is_moved(slot)) continue;
    const Slot& from = holder(slot);
    copy(is_moved(from) ? from.spare.memory.get() : from.memory, from, slot.memory, slot);
  }
}

void PlanMemory::copy(cl_mem from, const Slot& source, cl_mem to, const Slot& destination) {
  const std::size_t bytes = std::min(source.bytes(), destination.bytes());
  if (from == to || bytes == 0) return;
  if (destination.bound.spec.image.empty()) {
    check_call("clEnqueueCopyBuffer",
               clEnqueueCopyBuffer(next_queue_(), from, to, 0, 0, bytes, 0, nullptr, nullptr));
    return;
  }
  check_call("clEnqueueCopyImage",
             clEnqueueCopyImage(next_queue_(), from, to, origin.data(), origin.data(),
                                destination.bound.region.data(), 0, nullptr, nullptr));
}

}  // namespace ocltune
