#include "ocltune/draft/rewrite/variable_names.hpp"

#include "ocltune/problem/source/source_scan.hpp"

namespace ocltune::syntax {

void name_variables(Program& program, const std::vector<int>& outermost,
                    const std::vector<const Node*>& trees, std::set<std::string> taken) {
  const auto take = [&](const std::string& text) {
    for (std::string& name : identifiers(text)) taken.insert(std::move(name));
  };
  // The generated code calls it.
  take("any");
  for (const Variable& variable : program.variables) {
    take(variable.is_file_scope ? variable.name : variable.declarator);
  }
  std::vector<int> declared = outermost;
  for (const Node* tree : trees) {
    for_each_node(*tree, [&](const Node& node) {
      if (node.kind == Node::Kind::declaration) declared.push_back(node.variable);
      if (node.kind != Node::Kind::member && node.kind != Node::Kind::swizzle) take(node.text);
    });
  }
  std::set<int> named;
  for (const int index : declared) {
    if (!named.insert(index).second) continue;
    std::string& name = program.variables[index].name;
    const std::string stem = name.empty() ? "unused" : name;
    name = stem;
    for (int number = 2; !taken.insert(name).second; ++number) {
      name = stem + "_" + std::to_string(number);
    }
  }
}

}  // namespace ocltune::syntax
