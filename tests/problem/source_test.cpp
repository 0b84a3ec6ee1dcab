#include <doctest/doctest.h>

#include <filesystem>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/study.hpp"

using namespace ocltune;

namespace {

class Sources : public TemporaryFolder {
 public:
  Sources() { std::filesystem::create_directory(path("lib")); }

  Problem read(const std::string& source, const std::string& more_keys = "") const {
    write("k.cl", source);
    return read_problem_file(write("p.json", "{" + more_keys + R"(
      "source": "k.cl", "parameters": {"TILE": [1, 2], "MODE": ["a", "b"]},
      "buffers": {"out": {"type": "int", "count": 1, "output": true}},
      "launches": [{"kernel": "k", "args": ["out"], "global": [1]}]})"));
  }

  std::string key(const std::string& source, const std::string& more_keys = "") const {
    const DeviceInfo device{.type = "cpu", .properties = {{"device.max_compute_units", 1}}};
    return study_of(read(source, more_keys), device).key;
  }

  bool overrides(const std::string& source, const std::string& more_keys = "") const {
    try {
      read(source, more_keys);
    } catch (const Error& error) {
      REQUIRE(std::string(error.what()).find("#ifndef TILE") != std::string::npos);
      return true;
    }
    return false;
  }
};

bool holds(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace

TEST_CASE("includes are found beside their includer and through -I, and are inlined") {
  const Sources folder;
  folder.write("lib/outer.h", "#pragma once\n#include \"inner.h\"\n#include \"outer.h\"\n");
  folder.write("lib/inner.h", "int from_inner = TILE;");
  for (const Problem& problem : {folder.read("#include \"lib/outer.h\"\r\n"),
                                 folder.read(" # include <outer.h>", R"("options": "-I lib",)")}) {
    CHECK(holds(problem.source, "#line 1 \"lib/inner.h\"\nint from_inner"));
    CHECK_FALSE(holds(problem.source, "include"));
    CHECK(problem.plan.launch_only == std::set<std::string>{"MODE"});
  }
  CHECK_FALSE(holds(folder.read("/*\n#include \"lib/inner.h\"\n*/").source, "from_inner"));
  CHECK(holds(folder.read("#include \"gone.h\"").source, "#error cannot find"));
  CHECK_THROWS_AS(folder.read("#include HEADER"), Error);
}

TEST_CASE("includes that nest or multiply without bound are refused") {
  const Sources folder;
  for (int level = 0; level < 70; ++level) {
    const std::string next = "#include \"" + std::to_string(level + 1) + ".h\"\n";
    folder.write(std::to_string(level) + ".h", next + next + std::string(20'000, ' '));
  }
  CHECK_THROWS_WITH(folder.read("#include \"0.h\""), doctest::Contains("limit of 64"));
  CHECK_THROWS_WITH(folder.read("#include \"30.h\""), doctest::Contains("limit of 16 MiB"));
}

TEST_CASE("guarded headers do not multiply, and are left out only where they are sure to be seen") {
  const Sources folder;
  std::string includes;
  for (int level = 0; level < 19; ++level) {
    const std::string name = "H" + std::to_string(level);
    const std::string body = includes + "int in_" + name + ";" + std::string(2000, ' ') + "\n";
    folder.write(name + ".h", level % 2 == 0 ? "// A header.\n#ifndef " + name + "\n#define " +
                                                   name + "\n" + body + "#endif\n"
                                             : "#pragma once\n" + body);
    includes += "#include \"" + name + ".h\"\n";
  }
  const auto copies = [&](const std::string& source) {
    const std::string text = folder.read(source).source;
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find("in_H0;", at)) != text.npos; ++at) ++count;
    return count;
  };
  const std::string all = "#include \"H18.h\"\n";
  CHECK(copies(all + all) == 1);
  CHECK(copies("#if TILE > 1\n" + all + "#else\n" + all + "#endif\n" + all + all) == 3);
  CHECK(copies(all + "#undef H0\n#include \"H0.h\"\n") == 2);
  // A source within the limits keeps its whole text, and so its hash.
  CHECK(copies("#include \"H2.h\"\n") == 2);
}

TEST_CASE("a trial's key follows headers and the reference's script, but not the folder") {
  const Sources folder;
  const Sources moved;
  const std::string source = "#include \"lib/a.h\"";
  const std::string reference = R"("reference": {"command": ["sh", "right.sh"]},)";
  for (const Sources* each : {&folder, &moved}) {
    each->write("lib/a.h", "int a;");
    each->write("right.sh", "true");
  }
  const std::string first = folder.key(source, reference);
  CHECK(moved.key(source, reference) == first);
  moved.write("lib/a.h", "int b;");
  CHECK(moved.key(source, reference) != first);
  folder.write("right.sh", "false");
  CHECK(folder.key(source, reference) != first);
}

TEST_CASE("a #define overrides a parameter only where it is sure to be compiled") {
  const Sources folder;
  folder.write("lib/a.h", "#if !defined(A_H)\n#define A_H\n#define TILE 4\n#endif\n");
  for (const char* source :
       {"#define TILE 4", "#undef TILE\n#ifndef TILE\n#define TILE 4\n#endif",
        "#include \"lib/a.h\"", "#ifdef WIDE\n#define TILE 8\n#else\n#define TILE 4\n#endif",
        "#ifndef TUNING\n#define TILE 4\n#endif"}) {
    CHECK_MESSAGE(folder.overrides(source), std::string(source));
  }
  for (const char* source :
       {"#ifndef TILE\n#define TILE 4\n#endif", "#if !defined(TILE)\n#define TILE 4\n#endif",
        "#ifdef TILE\n#else\n#define TILE 4\n#endif", "// #define TILE 4", "#define TILES 4",
        "#if 0\n#define TILE 4\n#endif", "#ifndef __OPENCL_VERSION__\n#define TILE 4\n#endif"}) {
    CHECK_MESSAGE(!folder.overrides(source), std::string(source));
  }
  CHECK_FALSE(
      folder.overrides("#ifndef TUNING\n#define TILE 4\n#endif", R"("options": "-DTUNING",)"));
}

TEST_CASE("a kernel reaches the macros, types and functions that it uses, and no others") {
  const std::vector<Definition> all = outline(R"(
#define STEP \
  (TILE)
#define UNUSED 1
typedef struct { int a[STEP]; } Box;
int helper(Box box) { return box.a[0]; }
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void first(global Box* b) { helper(*b); }
kernel void second(void) { UNUSED; })");
  std::vector<std::string> names;
  for (const Definition* reached : reachable_from(all, "first")) names.push_back(reached->name);
  CHECK(names == std::vector<std::string>{"first", "Box", "helper", "STEP"});
  CHECK(reachable_from(all, "third").empty());
}
