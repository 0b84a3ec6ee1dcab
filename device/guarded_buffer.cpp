#include "ocltune/device/guarded_buffer.hpp"

#include <utility>

#include "ocltune/device/failure.hpp"

namespace ocltune {

void throw_cl_error(const char* call, cl_int code) {
  if (code != CL_SUCCESS) throw cl::Error(code, call);
}

GuardedBuffer::GuardedBuffer(Session& session, std::string name, Scalar scalar, std::size_t bytes,
                             std::uint64_t seed)
    : GuardedMemory(session.queue()(), session.info(), std::move(name), scalar, bytes, seed,
                    throw_cl_error),
      memory_(handle(), true) {}

void GuardedBuffer::check_guards() const {
  if (const auto write = stray_write()) throw Failure(Status::bad_write, *write);
}

void GuardedBuffer::check_unchanged(std::string_view data) const {
  if (const auto write = write_into(data)) {
    throw Failure(Status::bad_write, *write + "; if that is meant, mark it as output or scratch");
  }
}

}  // namespace ocltune
