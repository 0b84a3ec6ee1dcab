#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/draft/rewrite/printer.hpp"
#include "ocltune/draft/rewrite/shapes.hpp"

namespace ocltune::syntax {

/// "ot_float": a vector with a lane for each item of a row. A bool is held as an int.
std::string vector_type(const Type& type);

/// `chosen` in the lanes of the mask, and `other` in the rest.
std::string selection(const Type& type, const std::string& mask, const std::string& chosen,
                      const std::string& other);

/// Whether evaluating it for an inactive item could fault.
bool may_fault(const Program& program, const Node& expression);

/// Writes the code of one statement for the row `ot_row`. A mask is the text of an `ot_int` that
/// has all bits set in the lanes of active items; an empty one stands for all lanes.
class RowCode {
 public:
  RowCode(const Program& program, const Shapes& shapes) : program_(program), shapes_(shapes) {}

  /// Prints code as the item in `lane` would run it.
  Printer item(const std::string& lane) const;

  /// The mask of the lanes in which it is true. It means nothing in inactive lanes.
  std::string condition(const Node& node, const std::string& mask);
  /// With `keeps_old_values`, the inactive lanes of a variable stay as they are.
  void assign(const Node& target, const Node& value, const std::string& mask,
              bool keeps_old_values);
  /// Gives a value a name, so that it is computed here and once.
  std::string named(const std::string& type, const std::string& value);

  /// Loads the next OT_WIDTH elements from `place` on in each lane. Until `forget_blocks`, the
  /// expressions in `uses` read their values in the pass `ot_step` from there. Gives the
  /// declaration.
  std::string load_block(const Node& place, const std::vector<const Node*>& uses);
  void forget_blocks() { blocks_.clear(); }

  /// The lines that were written since the last call. The texts above depend on them.
  std::string take_lines();

 private:
  /// A vector for each component of the type.
  using Parts = std::vector<std::string>;

  /// How a row reaches neighbouring elements in memory.
  struct Neighbours {
    /// Whether they are neighbours. Empty where that is certain.
    std::string test;
    /// A pointer to the first, as one to vectors.
    std::string vectors;
    /// The element of the lane `ot_lane`.
    std::string own;
  };

  std::optional<std::string> item_variable(const Node& node, const std::string& lane) const;
  std::optional<Parts> variable_parts(const Node& place, const std::string& lane) const;

  Parts value(const Node& node, const std::string& mask);
  Parts named_parts(const Node& node, const std::string& mask);
  Parts operand(const Node& node, ElementType as, const std::string& mask);
  Parts shared(const Node& node, const std::string& mask);
  std::optional<Parts> operation(const Node& node, const std::string& mask);
  std::optional<Parts> arithmetic(const Node& node, const std::string& mask);
  std::optional<Parts> call(const Node& node, const std::string& mask);
  Parts call_on_lanes(const Node& node, const std::string& mask);
  Parts geometry(const Node& node, const std::string& mask);
  Parts choice(const Node& node, const std::string& mask);
  std::string divisor(const Node& node, const std::string& given, const std::string& mask);
  std::optional<Neighbours> neighbours(const Node& place, const std::string& mask);
  Parts load(const Node& node, const std::string& mask);
  void store(const Node& place, const Parts& parts, const std::string& mask);
  std::string gather(const Node& node, const Parts& to, const std::string& mask);
  Parts new_parts(const Type& type);

  const Program& program_;
  const Shapes& shapes_;
  std::string lines_;
  int names_ = 0;
  std::map<const Node*, std::string> blocks_;
};

}  // namespace ocltune::syntax
