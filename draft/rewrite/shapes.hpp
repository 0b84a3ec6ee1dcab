#pragma once

#include <map>
#include <set>

#include "ocltune/draft/syntax/tree.hpp"

/// Merged work-items are laid out in rows. The items of a row are neighbours along the launch's
/// first axis, and they are the lanes of a vector.
namespace ocltune::syntax {

/// How a value differs between merged work-items.
struct Shape {
  enum class Kind {
    uniform,
    /// It is the same in all lanes of a row.
    row,
    /// Each lane adds `stride` to the one before it. For a pointer, that is in bytes.
    linear,
    varying,
  };
  /// Whether a linear value may wrap around between two lanes. An id fits every type of 32 bits.
  enum class Range { id, exact, wraps };

  Kind kind = Kind::uniform;
  std::int64_t stride = 0;
  Range range = Range::exact;
  /// A varying index that often counts up by one, such as a clamped one. It is only a hint.
  bool is_nearly_linear = false;

  bool is_scalar() const { return kind <= Kind::row; }
  bool operator==(const Shape&) const = default;
};

/// How the merged items hold a variable.
enum class Storage {
  single,
  /// Of a linear value, the first lane's.
  per_row,
  /// A vector for each row, and for each element and component.
  vectors,
  per_item,
};

/// Whether the lanes of a row can hold the type as a vector, or as one for each component.
bool has_vector_form(const Type& type);

/// An integer of 32 bits or more.
bool is_wide_integer(const Type& type);

/// Finds what merged work-items share. The body must have been simplified.
class Shapes {
 public:
  /// `given` has the variables that hold a work-item's position. With `may_restart`, the items can
  /// be run again one by one, as long as they have changed no memory.
  Shapes(const Program& program, const Node& body, std::map<int, Shape> given, bool may_restart);

  Shape of(const Node& expression) const;
  /// `place` is not part of a private variable.
  Shape address(const Node& place) const;
  Storage storage(int variable) const;
  bool escapes(int variable) const { return escaping_.contains(variable); }
  /// Whether the lanes of a row reach neighbouring elements in memory.
  bool is_contiguous(const Node& place) const;
  /// Whether they often do, as with a clamped index, so that a test when it runs pays.
  bool may_be_contiguous(const Node& place) const;

  /// A branch, a loop or an inlined body in which some items may be inactive.
  bool is_divergent(const Node& statement) const { return divergent_.contains(&statement); }
  /// A branch that all items are taken to pass alike, or a division that a row is taken not to
  /// straddle. If that proves false, the items restart.
  bool is_assumed(const Node& node) const { return assumed_.contains(&node); }
  /// Whether each item runs the statement on its own.
  bool is_item_by_item(const Node& statement) const { return item_by_item_.contains(&statement); }
  /// Whether items that skip the assignment may later need the value from before it.
  bool keeps_old_values(const Node& assignment) const { return partial_.contains(&assignment); }

 private:
  /// A loop or an inlined body, which a jump may leave.
  struct Target {
    const Node* statement;
    int outer_depth;
  };

  Shape of_binary(const Node& node) const;
  Shape of_call(const Node& node) const;
  Shape of_operands(const Node& node) const;
  bool is_bounds_check(const Node& condition) const;
  bool has_varying_index(const Node& place) const;

  void find_awkward_variables(const Node& body);
  void walk(const Node& statement);
  void walk_declaration(const Node& statement);
  void walk_assignment(const Node& statement);
  void walk_branch(const Node& statement);
  void walk_loop(const Node& statement);
  void walk_jump(const Node& statement);
  void run_item_by_item(const Node& statement);
  void assume_divisions(const Node& expression);
  void assign(int variable, Shape shape);

  const Program& program_;
  std::map<int, Shape> variables_;
  /// Those that cannot be held as vectors, if they vary.
  std::set<int> awkward_;
  std::set<int> escaping_;
  std::set<const Node*> divergent_;
  std::set<const Node*> assumed_;
  std::set<const Node*> item_by_item_;
  std::set<const Node*> partial_;

  /// How many divergent statements enclose the walk, and each variable's declaration.
  int depth_ = 0;
  std::map<int, int> declared_depth_;
  std::vector<Target> targets_;
  bool may_restart_ = false;
};

}  // namespace ocltune::syntax
