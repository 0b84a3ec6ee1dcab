#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/runtime/plan_buffer.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {

struct Sampler {
  /// In the order of OpenCL's codes.
  enum class Addressing { none, clamp_to_edge, clamp, repeat, mirrored_repeat };
  bool normalized = false;
  Addressing addressing = Addressing::clamp;
  bool is_linear = false;
};

/// A source that `rewrite` made from the user's.
struct GeneratedSource {
  /// It ends the name of each kernel that the user's source lacks.
  static constexpr const char* kernel_suffix = "_variant";

  /// The source_hash() of the user's, by which its bests are found.
  std::string original_hash;
  std::string text;
  /// The problem_id() of the file that asked for variants, by which an edit of that file shows.
  /// Empty where the file holds the variants itself.
  std::string original_id;
};

struct Argument {
  enum class Kind { buffer, value, local, bytes, null, sampler };
  Kind kind = Kind::buffer;
  /// The name of the buffer, or of the file that holds a struct's bytes.
  std::string name;
  ElementType type;
  /// One for each lane of a value; the size in bytes of local memory; or a sub-buffer's offset and
  /// then, unless it takes the rest, its count.
  std::vector<Expression> values;
  /// Bytes that are given in place of a file's name.
  std::string bytes;
  Sampler sampler;

  bool is_sub_buffer() const { return kind == Kind::buffer && !values.empty(); }
  /// A struct that is given as several 32-bit words.
  bool is_words() const { return kind == Kind::value && values.size() > type.lanes; }
};

/// One launch, a loop over further steps, or the reading of a number from a buffer.
struct Step {
  std::optional<Expression> when;

  std::string kernel;
  std::vector<Argument> args;
  std::vector<Expression> global;
  /// Empty: the driver chooses.
  std::vector<Expression> local;
  /// The first work-item's global id. Empty: zeros.
  std::vector<Expression> offset;
  /// Compiler options for this launch alone.
  std::string options;

  std::vector<Step> body;
  /// It takes each value of a loop, or the number that is read.
  std::string variable;
  std::optional<Expression> passes;
  /// The buffer that is cleared before each pass, and ends the loop when it stays zero.
  std::string while_flag;
  /// Pairs of buffers' names, exchanged after each pass.
  std::vector<std::array<std::string, 2>> swaps;

  /// The buffer that a number is read from, and where.
  std::string read;
  std::optional<Expression> index;

  bool is_launch() const { return !kernel.empty(); }
  bool is_loop() const { return !body.empty(); }
  bool is_read() const { return !read.empty(); }
};

/// The launches of a program that a captured problem stands for.
struct CapturedLaunch {
  /// The hash of the program's source, headers and options, and those of the binaries built from
  /// it.
  std::vector<std::string> programs;
  /// The hash of the problem's source and options as they were captured.
  std::string unedited;
  /// The kinds of the arguments, and which of them share memory.
  std::string layout;
  /// As the program enqueues it. Each number is a plain one, or the name of a size.
  Step launch;
  /// The program goes through more values of the sizes than are checked. A winner then also serves
  /// between the checked ones, unless it changes one of `macros`.
  bool between = false;
  /// The sizes that tell the program's shapes apart. A shape's winner serves only their values.
  std::set<std::string> exact;
  /// For each image argument in turn: its width, height, depth and layers.
  std::vector<Expression> extents;

  /// These two follow from the problem as it now is. The parameters that the user has added:
  std::set<std::string> macros;
  /// Its source, where the program's own build cannot serve every configuration.
  std::string source;
};

/// How to build and launch a kernel in any configuration, at any sizes. It is all that an
/// application needs to know of a problem.
struct Plan {
  std::string name;
  std::string options;
  Scope sizes;
  SpaceSpec space;
  /// May leave parameters out. A word that is not among the parameter's values is an expression
  /// over sizes and the device.
  std::optional<Config> stated_default;
  /// Changes to the default with which a search begins. A stored plan leaves them out.
  std::vector<Config> try_first;
  /// Parameters and defines that the source never mentions. They get no -D, and cause no rebuild.
  std::set<std::string> launch_only;
  /// Parameters that only `#pragma unroll` reads. As in Kernel Tuner, 0 leaves the count to the
  /// compiler, which would refuse "unroll 0".
  std::set<std::string> unroll_factors;
  std::vector<Step> launches;
  std::vector<PlanBuffer> buffers;
  /// Untimed steps that run after the fills.
  std::vector<Step> setup;
  /// The positions in `setup` of the steps that depend on a parameter, as packing by tile does.
  std::set<std::size_t> tuned_setup;
  /// The content of each file that an argument names.
  std::map<std::string, std::string> argument_files;
  /// What to build in place of the user's source.
  std::optional<GeneratedSource> generated;
  /// False for a plan of version 1. That has no setup, and `buffers` holds only the names and
  /// counts of its scratch buffers.
  bool describes_buffers = true;
  std::optional<CapturedLaunch> captured;
};

/// Elements in each scratch buffer.
std::map<std::string, Expression> scratch_counts(const Plan& plan);

/// What an argument of the kind `bytes` passes. Throws Error if the plan lacks its file.
const std::string& argument_bytes(const Plan& plan, const Argument& argument);

/// A number, made an integer where it is whole: 1e6 and 1000000 are one size in the store.
Value as_size(const Value& value);

/// The stated default, completed with first values; without one, the space's first configuration.
/// Throws Error if it breaks a constraint.
Config default_config(const Plan& plan, const Space& space, const Scope& constants);

/// The macros that a configuration defines, in order. `scope` comes from full_scope().
std::vector<std::pair<std::string, std::string>> macros(const Plan& plan, const Scope& scope);
/// The plan's options with each {NAME} filled in, then a -D for each macro.
std::string build_options(const Plan& plan, const Scope& scope);
/// Those, followed by the launch's own.
std::string build_options(const Plan& plan, const Step& launch, const Scope& scope);

}  // namespace ocltune
