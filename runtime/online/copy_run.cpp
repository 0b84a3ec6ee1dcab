#include "ocltune/runtime/online/copy_run.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "ocltune/runtime/buffer_uses.hpp"
#include "ocltune/runtime/checks/poison.hpp"
#include "ocltune/runtime/clock_readings.hpp"
#include "ocltune/runtime/generated_fill.hpp"

namespace ocltune {
namespace {

constexpr Region origin = {0, 0, 0};

cl_context context_of(cl_command_queue queue) {
  return queue_info<cl_context>(queue, CL_QUEUE_CONTEXT);
}

/// It goes through a buffer of the library's, as the host may be barred from the application's.
std::string read_memory(cl_command_queue queue, const BoundBuffer& buffer, cl_mem memory) {
  std::string content(buffer.bytes, '\0');
  if (content.empty()) return content;
  const Owned<cl_mem> staged = create_object("clCreateBuffer", clCreateBuffer, context_of(queue),
                                             CL_MEM_READ_WRITE, buffer.bytes, nullptr);
  cl_event copied = nullptr;
  if (buffer.spec.image.empty()) {
    check_call("clEnqueueCopyBuffer", clEnqueueCopyBuffer(queue, memory, staged.get(), 0, 0,
                                                          buffer.bytes, 0, nullptr, &copied));
  } else {
    check_call("clEnqueueCopyImageToBuffer",
               clEnqueueCopyImageToBuffer(queue, memory, staged.get(), origin.data(),
                                          buffer.region.data(), 0, 0, nullptr, &copied));
  }
  const Owned<cl_event> held(copied);
  check_call("clEnqueueReadBuffer",
             clEnqueueReadBuffer(queue, staged.get(), CL_TRUE, 0, buffer.bytes, content.data(), 1,
                                 &copied, nullptr));
  return content;
}

cl_ulong event_time_ns(cl_event event, cl_profiling_info name) {
  return query_info<cl_ulong>("clGetEventProfilingInfo", clGetEventProfilingInfo, event, name);
}

void release(std::deque<cl_event>& events) {
  for (cl_event event : events) {
    if (event != nullptr) clReleaseEvent(event);
  }
  events.clear();
}

}  // namespace

Contents read_contents(const BoundPlan& plan, cl_command_queue queue,
                       std::span<const PassedBuffer> passed) {
  // The queue may be out of order.
  check_call("clFinish", clFinish(queue));
  const std::set<std::string> in_setup = buffers_used(plan.plan().setup, plan.scope());
  Contents contents;
  for (std::size_t index = 0; index < passed.size(); ++index) {
    if (passed[index].memory == nullptr) continue;
    const BoundBuffer& buffer = plan.buffers()[index];
    const PlanBuffer& spec = buffer.spec;
    std::optional<std::string>& content = contents[spec.name];
    if (!spec.is_writable() || spec.fill.kind != Fill::Kind::none || in_setup.contains(spec.name)) {
      content = read_memory(queue, buffer, passed[index].memory);
    }
  }
  return contents;
}

std::optional<Contents> sample_contents(const BoundPlan& plan, const Contents& like,
                                        std::uint64_t seed) {
  const std::set<std::string> in_setup = buffers_used(plan.plan().setup, plan.scope());
  Contents contents;
  for (const auto& [spec, region, bytes] : plan.buffers()) {
    if (!like.contains(spec.name)) continue;
    const Fill::Kind kind = spec.fill.kind;
    if (kind == Fill::Kind::file || kind == Fill::Kind::command || in_setup.contains(spec.name)) {
      return std::nullopt;
    }
    std::optional<std::string>& content = contents[spec.name];
    if (kind != Fill::Kind::none) {
      content = generated_fill(spec, bytes, plan.scope(), plan.plan().sizes, seed);
    } else if (!spec.is_writable()) {
      content = std::string(bytes, '\0');
    }
  }
  return contents;
}

CopyRun::CopyRun(const std::shared_ptr<const BoundPlan>& plan, cl_command_queue queue,
                 const Contents& contents, ProgramCache& programs)
    : plan_(plan), queue_(queue), programs_(programs) {
  for (const BoundBuffer& buffer : plan->buffers()) {
    passed_.push_back(
        {contents.contains(buffer.spec.name) ? add_copy(buffer) : nullptr, buffer.bytes});
  }
  prepared_.emplace(plan, queue, passed_, programs,
                    RunHooks{[this](const BoundBuffer& buffer) { return add_copy(buffer); },
                             [this](cl_kernel kernel) { return before_launch(kernel); }});
  load(contents);
}

CopyRun::~CopyRun() {
  // A run that has thrown may have left launches behind.
  clFinish(queue_);
  release(events_);
}

cl_mem CopyRun::add_copy(const BoundBuffer& buffer) {
  const PlanBuffer& spec = buffer.spec;
  Copy& copy =
      copies_
          .emplace(
              spec.name,
              Copy{buffer, {queue_, plan_->device(), spec.name, spec.type.scalar, buffer.bytes, 0}})
          .first->second;
  if (spec.image.empty()) return copy.guarded.handle();
  copy.image = create_memory(context_of(queue_), spec, buffer.region);
  return copy.image.memory.get();
}

void CopyRun::load(const Contents& contents) {
  contents_ = &contents;
  for (auto& [name, copy] : copies_) {
    if (contents.contains(name) && !copy.bound.spec.is_writable()) reset(copy);
  }
}

/// The plan itself then fills those of its own buffers that have a fill.
void CopyRun::reset(Copy& copy) {
  const auto found = contents_->find(copy.bound.spec.name);
  if (found != contents_->end() && found->second) {
    copy.guarded.write(*found->second);
  } else {
    copy.guarded.poison();
  }
  if (!copy.image.memory) return;
  check_call("clEnqueueWriteImage",
             clEnqueueWriteImage(queue_, copy.image.memory.get(), CL_TRUE, origin.data(),
                                 copy.bound.region.data(), 0, 0, copy.guarded.read().data(), 0,
                                 nullptr, nullptr));
}

void CopyRun::fetch_image(Copy& copy) {
  if (copy.image.memory)
    copy.guarded.write(read_memory(queue_, copy.bound, copy.image.memory.get()));
}

double CopyRun::run_ms(std::size_t poison_turn) {
  poison_turn_ = poison_turn;
  for (auto& [name, copy] : copies_) {
    copy.guarded.vary_guards(poison_turn);
    copy.guarded.choose_poison(
        poison_turn_for(copy.bound.spec, plan_->plan().buffers, poison_turn));
    if (copy.bound.spec.is_writable()) reset(copy);
  }
  release(events_);
  const auto started = std::chrono::steady_clock::now();
  prepared_->run(passed_, nullptr);
  check_call("clFinish", clFinish(queue_));
  const std::chrono::duration<double, std::milli> waited =
      std::chrono::steady_clock::now() - started;
  double time_ms = 0;
  for (cl_event event : events_) {
    const cl_ulong start = event_time_ns(event, CL_PROFILING_COMMAND_START);
    time_ms += 1e-6 * static_cast<double>(
                          std::max(event_time_ns(event, CL_PROFILING_COMMAND_END), start) - start);
  }
  // Some drivers give every event the same times, or count in another unit.
  time_ms = believable_ms({.device_ms = time_ms, .host_ms = waited.count()});
  return time_ms > 0 ? time_ms : waited.count();
}

cl_event* CopyRun::before_launch(cl_kernel kernel) {
  const auto device = queue_info<cl_device_id>(queue_, CL_QUEUE_DEVICE);
  const cl_ulong used = poison_turn_ == 0 ? 0 : local_bytes_of(kernel, device);
  if (used > 0) {
    if (!local_poison_) {
      local_poison_ = programs_.create_kernel(
          context_of(queue_), device, std::make_shared<const std::string>(local_poison_source), "",
          local_poison_kernel);
    }
    check_call("clEnqueueNDRangeKernel", enqueue_local_poison(queue_, local_poison_.get(),
                                                              plan_->device(), used, poison_turn_));
  }
  return &events_.emplace_back();
}

RunOutputs CopyRun::outputs() {
  RunOutputs outputs;
  for (auto& [name, copy] : copies_) {
    if (!copy.bound.spec.output) continue;
    fetch_image(copy);
    outputs[name] = {std::string(copy.guarded.read()), copy.guarded.poison_element()};
  }
  return outputs;
}

std::optional<std::string> CopyRun::stray_write() {
  for (auto& [name, copy] : copies_) {
    if (auto write = copy.guarded.stray_write()) return write;
    if (copy.bound.spec.is_writable() || !contents_->contains(name)) continue;
    fetch_image(copy);
    if (auto write = copy.guarded.write_into(*contents_->at(name))) return write;
  }
  return std::nullopt;
}

}  // namespace ocltune
