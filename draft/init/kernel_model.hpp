#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/draft/init/polynomial.hpp"
#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune {

/// What a kernel's own checks say of one axis of its launch.
struct AxisUse {
  /// The work-items past this many elements do nothing.
  std::optional<Polynomial> limit;
  /// How many elements a work-item takes, as in `first = get_global_id(0) * ITEMS`.
  Polynomial each = 1;
  /// The work-group's size, where the kernel's arithmetic or its local array implies one.
  std::optional<Polynomial> group;
  /// The sizes that the id is multiplied by, which are therefore not its limit.
  std::set<std::string> strides;
};

/// What a kernel does with a pointer or an image.
struct Access {
  bool reads = false;
  bool writes = false;
  /// With atomic additions.
  bool accumulates = false;
  /// It is passed where it cannot be followed, so there may be more.
  bool escapes = false;
  /// Its elements say where to look in other buffers.
  bool holds_indices = false;
  /// It is written at a place that depends on the work-group alone.
  bool is_written_by_group = false;
  /// How far each access reaches, in bytes; nothing where that is unknown.
  std::vector<std::optional<Polynomial>> ends;
  /// Each value that is stored in it, as a number; nothing for one that is computed.
  std::set<std::optional<double>> stored;
  /// Of an image: "float4", "int4" or "uint4".
  std::string pixel = "float4";
};

/// Works out a kernel's indices as polynomials over its integer arguments and macros. These answers
/// only feed a draft, so they may be wrong for an unusual kernel.
class KernelModel {
 public:
  /// `names` gives the name in a problem file of each integer parameter.
  KernelModel(syntax::Program program, const syntax::Function& kernel,
              const std::map<int, std::string>& names);

  const std::vector<AxisUse>& axes() const { return axes_; }
  /// Whether some index is kept below a value that has this name in it.
  bool is_limit(const std::string& name) const;
  /// For each loop, how often a work-item runs its body.
  const std::vector<Polynomial>& passes() const { return passes_; }
  /// By parameter, in a launch of this many work-items, in groups of this size.
  std::map<int, Access> accesses(const std::vector<Polynomial>& range,
                                 const std::vector<Polynomial>& group);

 private:
  using Node = syntax::Node;
  using Maybe = std::optional<Polynomial>;

  /// `value` is less than `limit`, which holds only sizes.
  struct Limit {
    Polynomial value;
    Polynomial limit;
  };

  /// A place in a parameter's memory.
  struct Pointer {
    int parameter = -1;
    /// Each index, with the bytes of what it counts.
    std::vector<std::pair<const Node*, std::int64_t>> steps;
    bool is_moved = false;
  };

  static bool is_size(const Polynomial& polynomial);
  const Node* first_value(const Node& variable) const;
  Maybe value(const Node& node) const;
  Maybe operation(const Node& node) const;
  Maybe largest(const Node& node) const;
  Maybe largest_of(const Polynomial& polynomial) const;

  void find_groups();
  void find_limits(const Node& statement, const Polynomial& passes);
  void add_limits(const Node& condition, bool holds, const Node* loop);
  void find_axis_limits();

  Pointer pointer(const Node& node) const;
  Pointer place(const Node& node) const;
  void walk(const Node& node, bool is_written, std::map<int, Access>& found) const;
  void walk_call(const Node& call, std::map<int, Access>& found) const;
  void note(const Pointer& at, std::size_t bytes, bool is_written,
            std::map<int, Access>& found) const;
  void note_indices(const Node& index, std::map<int, Access>& found, std::set<int>& seen) const;

  syntax::Program program_;
  Node body_;
  std::set<int> parameters_;
  std::map<int, std::string> names_;
  std::map<int, const Node*> first_values_;
  /// The variables that take further values.
  std::set<int> changing_;
  mutable std::map<int, Maybe> values_;
  mutable std::map<int, Maybe> largest_values_;
  std::vector<AxisUse> axes_;
  std::vector<Limit> limits_;
  std::vector<Polynomial> passes_;
  /// The largest value of each id and size of the launch.
  std::map<std::string, Polynomial> largest_;
};

}  // namespace ocltune
