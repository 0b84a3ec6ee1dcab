#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ocltune/runtime/element_type.hpp"

/// An OpenCL C source after preprocessing and type checking, as the parser program hands it over.
namespace ocltune::syntax {

enum class AddressSpace { in_private, in_global, in_local, in_constant, generic };

struct Type {
  enum class Kind { none, boolean, number, pointer, array, record, image, sampler, other };
  Kind kind = Kind::none;
  /// What a pointer points to, or what an array holds.
  Kind target = Kind::none;
  /// Of a number, or of a target that is one. A struct has its members' scalar, if they agree.
  ElementType element;
  bool has_element = false;
  /// Of the target, if there is one.
  std::size_t bytes = 0;
  AddressSpace space = AddressSpace::in_private;
  bool is_const = false;
  /// Of the object itself, never of its target.
  bool is_volatile = false;

  bool is_integer() const {
    return kind == Kind::number && element.lanes == 1 && !is_real(element.scalar);
  }
};

struct Node {
  enum class Kind {
    /// A literal, or a name that the compiler knows. `text` spells it.
    constant,
    /// A macro that was left unexpanded, named by `text`.
    symbol,
    variable,
    /// For these four, `text` is the operator.
    prefix,
    postfix,
    binary,
    assignment,
    conditional,
    /// `text` is the type as written, or empty for an implicit conversion.
    cast,
    /// An array that is used as a pointer.
    decay,
    /// The pointer, then the index.
    subscript,
    /// `text` begins with "." or "->".
    member,
    /// `text` is as written, and `components` are its indices.
    swizzle,
    /// A vector literal.
    vector,
    /// Values in braces. `text` is the type of a compound literal.
    list,
    call,

    block,
    /// Of `variable`, with its first value if it has one.
    declaration,
    /// The condition, and two blocks.
    branch,
    /// A block that runs first, the condition, the body, and a block of expressions that ends each
    /// pass. `text` is "for" or "do". `number` is the count in an unroll hint, or 0 for all.
    loop,
    /// The value, and a block.
    switch_on,
    /// `text` is "case" with the value as its child, "default", or the name of a label.
    label,
    /// `text` is "break", "continue", "return" with its value as a child, or "goto NAME".
    jump,
    /// A declaration of a type, in `text`.
    verbatim,
    /// A function's body in the place of a call. A "return" in it goes to its end.
    inlined,
  };
  Kind kind = Kind::block;
  std::string text;
  Type type;
  std::vector<Node> children;
  /// An index into `Program::variables`.
  int variable = -1;
  /// The value of an integer that is the same in every build.
  bool has_number = false;
  std::int64_t number = 0;
  std::vector<int> components;
  /// The type in which a compound assignment computes.
  ElementType computed;
  /// "FILE:LINE"
  std::string place;

  bool is_expression() const { return kind < Kind::block; }
  const Node& operator[](std::size_t index) const { return children.at(index); }
  Node& operator[](std::size_t index) { return children.at(index); }
};

struct Variable {
  std::string name;
  Type type;
  /// The type without its outermost qualifiers and its `extents`, with "@" in place of the name.
  std::string declarator;
  /// Each has its `number` even if it depends on a symbol.
  std::vector<Node> extents;
  AddressSpace space = AddressSpace::in_private;
  /// In bytes, where an attribute states it.
  std::size_t alignment = 0;
  bool is_file_scope = false;
  std::string place;
  /// The names and types of its members, if it is a struct of numbers with no padding.
  std::vector<std::pair<std::string, ElementType>> members;
};

struct Function {
  std::string name;
  bool is_kernel = false;
  /// It holds the type of the result.
  Variable result;
  std::vector<int> parameters;
  /// From reqd_work_group_size.
  std::vector<Node> required_group;
  Node body;
  /// "FILE:LINE: ...", where it holds something that the tree cannot express.
  std::string obstacle;
  std::string place;
};

struct Diagnostic {
  /// With its place.
  std::string text;
  /// The name that was not declared, if that is the fault.
  std::string missing_name;
  bool is_type = false;
};

struct Program {
  std::vector<Variable> variables;
  /// Those that have a body, in the source's order.
  std::vector<Function> functions;
  std::vector<Diagnostic> errors;

  /// Null for a built-in function.
  const Function* find(const std::string& name) const;
};

struct ParseRequest {
  std::string source;
  /// For Clang.
  std::vector<std::string> arguments;
  /// Integer macros that keep their names in the tree, with the values that check their uses.
  std::map<std::string, std::int64_t> symbols;
};

/// Parents come before their children.
void for_each_node(const Node& root, const std::function<void(const Node&)>& visit);
/// Children come before their parents.
void change_nodes(Node& root, const std::function<void(Node&)>& change);
bool any_node(const Node& root, const std::function<bool(const Node&)>& test);
/// The function, after all of the source's functions that it calls, directly or not.
std::vector<const Function*> reached_from(const Program& program, const Function& function);
bool is_same_expression(const Node& one, const Node& other);
const Node& without_casts(const Node& node);

Type number_type(ElementType element);
Node make_variable(const Program& program, int variable);
Node make_constant(std::string text, ElementType element);
Node make_block(std::vector<Node> statements);
Node make_assignment(Node target, Node value);
Node make_declaration(int variable, std::vector<Node> value = {});
Variable number_variable(const std::string& name, ElementType element);
/// Gives its index.
int add_variable(Program& program, Variable variable);

}  // namespace ocltune::syntax
