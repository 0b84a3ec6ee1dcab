// Files of bests, and their plans on PyOpenCL's queues. OpenCL's handles pass as integers.
#include <pybind11/stl.h>

#include <set>

#include "binding.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/runtime/images.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/runtime/problem_choice.hpp"
#include "ocltune/runtime/stored_type.hpp"
#include "ocltune/runtime/tuned.hpp"

namespace ocltune::python {
namespace {

template <typename Handle>
Handle to_handle(std::uintptr_t address) {
  return reinterpret_cast<Handle>(address);
}

struct FoundPlan {
  TunedPlan plan;
  std::string why_untuned;
  Scope values;
  /// The type and the bytes of each buffer that is not an image.
  std::map<std::string, std::pair<std::string, std::size_t>> buffers;
};

class LoadedBests {
 public:
  explicit LoadedBests(const std::string& file)
      : bests_(TunedBests::from_file(file)),
        problems_(parse_bests_file(read_text(file, max_bests_file_bytes))) {}

  void enable_tuning(const std::string& cache_folder) { bests_.enable_tuning(cache_folder); }

  /// Those that were tuned with this source, or all if there are none.
  std::set<std::string> names(const std::string& source) const {
    std::set<std::string> all;
    std::set<std::string> matching;
    for (const ProblemBests& entries : problems_) {
      all.insert(entries.front().plan.name);
      if (entries.front().source_hash == source_hash(source))
        matching.insert(entries.front().plan.name);
    }
    return matching.empty() ? all : matching;
  }

  FoundPlan look_up(const std::string& name, const std::string& source, std::uintptr_t address,
                    const std::map<std::string, double>& sizes, const std::string& pick) const {
    auto* const device = to_handle<cl_device_id>(address);
    std::vector<ocltune_size> given;
    Scope scope = describe_device(device).properties;
    for (const auto& [size, value] : sizes) {
      given.push_back({size.c_str(), value});
      scope[size] = as_size(value);
    }
    FoundPlan found{bests_.look_up(name, source, device, given, pick)};
    for (const ocltune_value& value :
         std::span(found.plan.get()->values, found.plan.get()->value_count)) {
      scope[value.name] = found.values[value.name] = Value::from_text(value.text);
    }
    const ChosenProblem chosen = choose_problem(problems_, name, source_hash(source), pick);
    found.why_untuned = chosen.why_untuned;
    for (PlanBuffer buffer : chosen.entries.front().plan.buffers) {
      if (!buffer.image.empty()) continue;
      buffer.type = stored_type(buffer, scope);
      found.buffers[buffer.name] = {buffer.type.name(), bytes_of(buffer, region_of(buffer, scope))};
    }
    return found;
  }

 private:
  TunedBests bests_;
  std::vector<ProblemBests> problems_;
};

/// Gives the event, which the caller then owns.
std::uintptr_t enqueue(const FoundPlan& found, std::uintptr_t queue,
                       const std::map<std::string, std::uintptr_t>& memory) {
  std::vector<ocltune_buffer> buffers;
  buffers.reserve(memory.size());
  for (const auto& [name, address] : memory) {
    buffers.push_back({name.c_str(), to_handle<cl_mem>(address)});
  }
  cl_event done = nullptr;
  found.plan.enqueue(to_handle<cl_command_queue>(queue), buffers, &done);
  return reinterpret_cast<std::uintptr_t>(done);
}

}  // namespace

void bind_plans(py::module_& module) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const LookUpError& error) {
      throw Error(error.what());
    }
  });
  py::class_<TuningState>(module, "Tuning")
      .def_readonly("finished", &TuningState::finished)
      .def_readonly("tried", &TuningState::tried)
      .def_readonly("speedup", &TuningState::speedup)
      .def_property_readonly(
          "config",
          [](const TuningState& state) { return from_scope(config_from_text(state.config)); })
      .def_readonly("description", &TuningState::description)
      .def("__repr__",
           [](const TuningState& state) { return "<ocltune tuning: " + state.description + ">"; });
  py::class_<FoundPlan>(module, "Plan")
      .def_readonly("why_untuned", &FoundPlan::why_untuned)
      .def_readonly("buffers", &FoundPlan::buffers)
      .def("values", [](const FoundPlan& found) { return from_scope(found.values); })
      .def("description", [](const FoundPlan& found) { return found.plan.description(); })
      .def("tuning", [](const FoundPlan& found) { return found.plan.tuning(); })
      .def("enqueue", &enqueue, py::call_guard<py::gil_scoped_release>());
  py::class_<LoadedBests>(module, "Bests")
      .def(py::init<const std::string&>())
      .def("enable_tuning", &LoadedBests::enable_tuning)
      .def("names", &LoadedBests::names)
      .def("look_up", &LoadedBests::look_up);
}

}  // namespace ocltune::python
