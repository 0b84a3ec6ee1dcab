#include "ocltune/problem/identity.hpp"

#include <doctest/doctest.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/store/study.hpp"

namespace ocltune::testing {
namespace {

using nlohmann::json;

struct Project : TemporaryFolder {
  Project() {
    write("k.cl", "#include <outer.h>\nkernel void k(global int* x, global int* y) { y[0] = A; }");
    write("inc/outer.h", "#include \"inner.h\"");
    for (const char* file : {"inc/inner.h", "forced.h", "two/outer.h", "notes", "ref.py"})
      write(file, "1");
    write("x.bin", std::string(4, '\0'));
  }

  /// The keys of its bests and of its trials.
  std::pair<std::string, std::string> keys(const char* patch = "{}") const {
    json problem = json::parse(R"json({
      "source": "k.cl", "parameters": {"A": [1, 2], "DIR": ["one", "two"]}, "depends": ["notes"],
      "buffers": {"x": {"type": "int", "count": 1, "fill": "x.bin"},
                  "y": {"type": "int", "count": 1, "output": true}},
      "launches": [{"kernel": "k", "args": ["x", "y"], "global": 1,
                    "options": "-Iinc -I {DIR} -include forced.h"}],
      "reference": {"command": ["sh", "-c", "python3 ref.py"]}})json");
    problem.merge_patch(json::parse(patch));
    const Study study =
        study_of(read_problem_file(write("p.json", problem.dump())), {.type = "host"});
    return {study.problem.id, study.key};
  }
};

TEST_CASE("all that decides what is right is part of the keys of both bests and trials") {
  const Project project;
  const auto check_differs = [&](const auto& before, const auto& after) {
    CHECK(before.first != after.first);
    CHECK(before.second != after.second);
  };
  for (const char* patch : {R"({"buffers": {"y": {"tolerance": 0.5}}})",
                            R"({"buffers": {"x": {"fill": 3}}})", R"({"reference": null})",
                            R"({"setup": [{"kernel": "k", "args": ["x", "y"], "global": 1}]})"}) {
    INFO(patch);
    check_differs(project.keys(), project.keys(patch));
  }
  for (const char* file : {"inc/inner.h", "forced.h", "two/outer.h", "notes", "ref.py", "x.bin"}) {
    INFO(file);
    const auto before = project.keys();
    project.write(file, "\1\2\3\4");
    check_differs(before, project.keys());
  }
  check_differs(project.keys(R"({"reference": null, "default": {"A": 1}})"),
                project.keys(R"({"reference": null, "default": {"A": 2}})"));
}

TEST_CASE("the space, the check sizes and the project's place are not") {
  const Project project, copy;
  CHECK(project.keys() == copy.keys(R"({"parameters": {"A": [1, 2, 3]}, "constraints": ["A > 0"],
                                        "default": {"A": 2}, "objective": "time_ms * A"})"));
}

TEST_CASE("a program that a command builds is no part of its problem") {
  const TemporaryFolder folder;
  const std::string file = folder.write("p.json", R"({"parameters": {"A": [1]},
    "command": ["sh", "-c", "./compile -DA={A} -o built && ./built"]})");
  for (const char* program : {"compile", "built"}) {
    std::filesystem::permissions(folder.write(program, "1"), std::filesystem::perms::owner_all);
  }
  const Problem problem = read_problem_file(file);
  CHECK(problem.programs.contains("sh"));
  CHECK(problem.programs.contains("./compile"));
  CHECK(problem.programs.size() == 2);
}

}  // namespace
}  // namespace ocltune::testing
