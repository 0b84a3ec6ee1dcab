// The module's entry point, with the conversions, the devices and mutual information.
#include <pybind11/stl.h>

#include <algorithm>

#include "binding.hpp"
#include "ocltune/base/bytes.hpp"
#include "ocltune/base/version.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/kernels/mi/matrix.hpp"
#include "ocltune/kernels/mi/mi_problem.hpp"
#include "ocltune/measure/serve.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune::python {

Value to_value(py::handle object) {
  if (py::isinstance<py::str>(object)) return object.cast<std::string>();
  if (PyIndex_Check(object.ptr()) != 0) return object.cast<std::int64_t>();
  if (!py::isinstance<py::sequence>(object)) return object.cast<double>();
  Value::List items;
  for (const py::handle item : object) items.push_back(to_value(item));
  return items;
}

py::object from_value(const Value& value) {
  if (value.is_integer()) return py::int_(value.integer());
  if (value.is_number()) return py::float_(value.number());
  if (value.is_word()) return py::str(value.word());
  py::list items;
  for (const Value& item : value.list()) items.append(from_value(item));
  return items;
}

Scope to_scope(const py::dict& values) {
  Scope scope;
  for (const auto& [name, value] : values) scope[name.cast<std::string>()] = to_value(value);
  return scope;
}

py::dict from_scope(const Scope& scope) {
  py::dict values;
  for (const auto& [name, value] : scope) values[name.c_str()] = from_value(value);
  return values;
}

namespace {

/// The device as Kernel Tuner numbers and describes it.
py::dict find_device(std::size_t platform_number, std::size_t device_number) {
  const std::vector<Device> devices = list_devices();
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::size_t seen = 0;
  for (const Device& device : devices) {
    const cl::Device handle(device.id);
    const cl::Platform platform(handle.getInfo<CL_DEVICE_PLATFORM>());
    if (platform_number >= platforms.size() || platform() != platforms[platform_number]()) continue;
    if (seen++ < device_number) continue;
    return from_scope({{"index", device.index},
                       {"max_threads", device.info.limit("max_work_group_size")},
                       {"platform_name", platform.getInfo<CL_PLATFORM_NAME>()},
                       {"platform_version", platform.getInfo<CL_PLATFORM_VERSION>()},
                       {"device_name", handle.getInfo<CL_DEVICE_NAME>()},
                       {"device_version", handle.getInfo<CL_DEVICE_VERSION>()},
                       {"opencl_c_version", handle.getInfo<CL_DEVICE_OPENCL_C_VERSION>()},
                       {"driver_version", handle.getInfo<CL_DRIVER_VERSION>()}});
  }
  throw Error("there is no device " + std::to_string(device_number) + " on platform " +
              std::to_string(platform_number) + "; `ocltune devices` lists them in order");
}

mi::Alignment alignment_of(const py::buffer& symbols) {
  const py::buffer_info array = symbols.request();
  const auto sequences = static_cast<std::size_t>(array.shape.at(0));
  const auto columns = static_cast<std::size_t>(array.shape.at(1));
  mi::check_shape(sequences, columns);
  return {sequences, columns, std::string(view_of(array))};
}

mi::Matrix mutual_information(const mi::Alignment& alignment, const std::string& device,
                              const std::optional<std::string>& store_file, bool corrects,
                              bool in_nats) {
  Session session(select_device(device));
  Store store(store_file.value_or(default_store_path()));
  const Scope sizes{{"sequences", alignment.sequences}, {"columns", alignment.columns}};
  const Choice choice = find_best(mi_problem(std::nullopt, sizes), session.info(), store);
  mi::Matrix matrix = mi::compute_matrix(session, mi::rank_columns(alignment), choice.config);
  if (corrects) mi::correct_by_average_product(matrix);
  if (in_nats) mi::convert_to_nats(matrix);
  return matrix;
}

void bind_mutual_information(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> unlocked;
  module.attr("symbol_count") = mi::symbol_count;
  py::class_<mi::Alignment>(module, "Alignment").def(py::init(&alignment_of));
  py::class_<mi::Matrix>(module, "Matrix", py::buffer_protocol())
      .def_buffer([](mi::Matrix& matrix) {
        return py::buffer_info(matrix.values.data(), {matrix.size, matrix.size},
                               {matrix.size * sizeof(float), sizeof(float)});
      });
  module.def(
      "parse_alignment", [](const std::string& text) { return mi::parse_alignment(text); },
      unlocked);
  module.def(
      "read_alignment",
      [](const std::string& file, const std::optional<std::string>& format) {
        return mi::read_alignment(file,
                                  format ? std::optional(mi::parse_format(*format)) : std::nullopt);
      },
      unlocked);
  module.def("mutual_information", &mutual_information, unlocked);
}

void bind_bytes(py::module_& module) {
  py::class_<Bytes>(module, "Bytes", py::buffer_protocol())
      .def(py::init([](const py::buffer& content) {
        const py::buffer_info array = content.request();
        const py::gil_scoped_release unlocked;
        return Bytes::shared_copy(view_of(array));
      }))
      .def_buffer([](const Bytes& bytes) {
        return py::buffer_info(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                               static_cast<py::ssize_t>(bytes.size()));
      });
  module.def("content_hash",
             [](const py::buffer& content) { return content_hash(view_of(content.request())); });
}

}  // namespace
}  // namespace ocltune::python

PYBIND11_MODULE(_core, module) {
  using namespace ocltune::python;
  // This process is never a worker, but it needs the built-in problems' hooks.
  ocltune::serve_if_worker(0, nullptr, ocltune::built_in_workloads());
  module.attr("version") = std::string(ocltune::version());
  py::register_local_exception<ocltune::Error>(module, "Error", PyExc_ValueError)
      .attr("__module__") = "ocltune";
  module.def("find_device", &find_device);
  bind_bytes(module);
  bind_mutual_information(module);
  bind_problems(module);
  bind_tuning(module);
  bind_plans(module);
}
