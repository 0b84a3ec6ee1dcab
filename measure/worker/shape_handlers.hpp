#pragma once

#include <list>

#include "ocltune/measure/worker/request_handler.hpp"

namespace ocltune {

/// Passes each request to the handler of its shape. All share the session, so that a program is
/// built once for every shape at which its options are the same.
class ShapeHandlers {
 public:
  ShapeHandlers(const Setup& setup, const DeviceInfo& device, WorkloadType type, Session* session,
                Instruments* instruments, CoordinatorLink& link);

  RequestHandler& of(const Request& request);

 private:
  struct AtShape {
    Setup setup;
    std::optional<RequestHandler> handler;
  };

  const Setup& setup_;
  DeviceInfo device_;
  WorkloadType type_;
  Session* session_;
  Instruments* instruments_;
  CoordinatorLink& link_;
  RequestHandler own_;
  /// The last used comes first.
  std::list<AtShape> shapes_;
};

}  // namespace ocltune
