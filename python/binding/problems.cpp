// Problems and their spaces.
#include <pybind11/stl.h>

#include "binding.hpp"
#include "ocltune/draft/syntax/parse.hpp"
#include "ocltune/draft/variants.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/measure/workloads/generated_workload.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/problem_file.hpp"

namespace ocltune::python {
namespace {

Problem parse(ProblemText text, const py::dict& sizes) {
  return parse_problem(std::move(text), to_scope(sizes));
}

/// Makes a problem that has only a space run a generated kernel.
void generate_kernel(Problem& problem, const std::string& description, const NamedBytes& files,
                     const std::string& options, std::size_t runs, bool default_is_reference) {
  problem.workload = generated_workload_name;
  problem.description = description;
  problem.files = files;
  problem.plan.options = options;
  problem.traits.has_build_options = false;
  problem.default_is_reference = default_is_reference;
  problem.fixed_runs = {runs, default_is_reference};
}

void add_wanted_variants(Problem& problem, const std::string& device) {
  if (problem.wants_variants) problem = with_variants(problem, device).problem;
}

/// The tuned sizes, and each of the check sizes laid over them.
std::vector<py::dict> stated_sizes(const Problem& problem) {
  std::vector<py::dict> all = {from_scope(problem.plan.sizes)};
  for (const Scope& changes : problem.check_sizes) {
    all.push_back(from_scope(with_sizes(problem.plan.sizes, changes)));
  }
  return all;
}

/// Each valid point's levels, end to end.
py::bytes list_points(const Problem& problem) {
  std::string levels;
  open_space(problem, {}).for_each([&](const Point& point) {
    levels.append(reinterpret_cast<const char*>(point.data()), point.size() * sizeof(Level));
    return PyErr_CheckSignals() == 0;
  });
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  return levels;
}

void keep_points(Problem& problem, const std::vector<Point>& points) {
  const auto kept = std::make_shared<PointList>(problem.plan.space.parameters.size());
  for (const Point& point : points) kept->push_back(point);
  problem.points = kept;
}

}  // namespace

void bind_problems(py::module_& module) {
  py::class_<Problem>(module, "Problem")
      .def(py::init([](const std::string& origin, const std::string& json,
                       const std::optional<std::string>& source, const NamedBytes& files,
                       const py::dict& sizes) {
        return parse({.origin = origin, .json = json, .source = source, .files = files}, sizes);
      }))
      .def_static("open",
                  [](const std::string& name, const py::dict& sizes,
                     const std::optional<std::string>& input) {
                    return open_problem(name, to_scope(sizes), input);
                  })
      .def("set_goal",
           [](Problem& problem, const std::vector<std::string>& objectives,
              const std::vector<std::string>& requirements) {
             set_goal(problem, objectives, requirements);
           })
      .def("set_metrics",
           [](Problem& problem, const std::vector<std::string>& metrics) {
             problem.metrics = metrics;
           })
      .def("add_function",
           [](Problem& problem, const std::string& name, const std::string& fingerprint) {
             problem.functions.names.insert(name);
             problem.fingerprints += name + " " + fingerprint + "\n";
           })
      .def("leave_unchecked", &leave_unchecked)
      .def("add_wanted_variants", &add_wanted_variants, py::call_guard<py::gil_scoped_release>())
      .def("stated_sizes", &stated_sizes)
      .def("generate_kernel", &generate_kernel)
      .def("count_points",
           [](const Problem& problem) { return open_space(problem, {}).count().valid; })
      .def("list_points", &list_points)
      .def("keep_points", &keep_points);
  module.attr("kernel_metrics") = py::cast(kernel_metrics);
  module.def("use_parser_program", &syntax::use_parser_program);
  module.def("evaluate", [](const std::string& text, const py::dict& scope) {
    return from_value(Expression(text).evaluate(to_scope(scope)));
  });
  module.def("expression_names", [](const std::string& text) { return Expression(text).names(); });
}

}  // namespace ocltune::python
