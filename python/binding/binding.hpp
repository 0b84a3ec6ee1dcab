#pragma once

#include <pybind11/pybind11.h>

#include "ocltune/space/value.hpp"

namespace ocltune::python {

namespace py = pybind11;

/// Numbers, strings and lists of them.
Value to_value(py::handle object);
py::object from_value(const Value& value);
Scope to_scope(const py::dict& values);
py::dict from_scope(const Scope& scope);

/// The bytes of a C-contiguous array, which last as long as `array` does.
inline std::string_view view_of(const py::buffer_info& array) {
  return {static_cast<const char*>(array.ptr),
          static_cast<std::size_t>(array.size * array.itemsize)};
}

void bind_problems(py::module_& module);
void bind_tuning(py::module_& module);
void bind_plans(py::module_& module);

}  // namespace ocltune::python
