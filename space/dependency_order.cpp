#include "ocltune/space/dependency_order.hpp"

#include <algorithm>
#include <map>

#include "ocltune/space/error.hpp"

namespace ocltune {

std::vector<std::size_t> dependency_order(const std::vector<Dependent>& items,
                                          std::string_view kind) {
  std::map<std::string_view, std::size_t> waiting;
  for (std::size_t i = 0; i < items.size(); ++i) waiting.emplace(items[i].name, i);
  std::vector<std::size_t> order;
  std::vector<std::string_view> path;
  const auto visit = [&](const auto& self, std::string_view name) -> void {
    const auto found = waiting.find(name);
    if (found == waiting.end()) return;
    if (auto step = std::ranges::find(path, name); step != path.end()) {
      std::string cycle;
      for (; step != path.end(); ++step) cycle += std::string(*step) + " -> ";
      throw Error(std::string(kind) + " form a cycle: " + cycle + std::string(name));
    }
    path.push_back(name);
    for (const std::string& used : items[found->second].uses) self(self, used);
    path.pop_back();
    order.push_back(found->second);
    waiting.erase(found);
  };
  for (const Dependent& item : items) visit(visit, item.name);
  return order;
}

}  // namespace ocltune
