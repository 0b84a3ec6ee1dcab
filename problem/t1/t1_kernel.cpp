#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "ocltune/base/text.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/t1/t1_file.hpp"
#include "ocltune/space/language/tokens.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 3> axis_keys = {"X", "Y", "Z"};
constexpr std::array<const char*, 3> block_names = {"block_size_x", "block_size_y", "block_size_z"};
/// What Kernel Tuner takes where no parameter has that name.
constexpr std::array<const char*, 3> usual_blocks = {"256", "1", "1"};

std::vector<Token> split(const std::string& text) {
  std::vector<Token> tokens = {read_token(text, 0)};
  while (tokens.back().kind != Token::Kind::end) {
    tokens.push_back(read_token(text, tokens.back().offset + tokens.back().text.size()));
  }
  return tokens;
}

/// What stands for the name at `at`, if it is one of those that only Kernel Tuner knows.
std::optional<std::string> replacement(const T1Kernel& kernel, const std::vector<Token>& tokens,
                                       std::size_t at) {
  const std::string_view name = tokens[at].text;
  if (const auto list = kernel.lists.find(name); list != kernel.lists.end()) {
    constexpr std::array<std::string_view, 4> over_lists = {"max", "min", "len", "sum"};
    const bool is_sole_operand = at >= 2 && tokens[at - 1].text == "(" &&
                                 tokens[at + 1].text == ")" &&
                                 std::ranges::count(over_lists, tokens[at - 2].text) > 0;
    if (is_sole_operand || tokens[at + 1].text == "[") return list->second.text();
    return std::nullopt;
  }
  if (name == "ProblemSize" && !kernel.problem_size.empty()) {
    const std::string items = fmt::format("{}", fmt::join(kernel.problem_size, ", "));
    const bool is_bare = kernel.problem_size.size() == 1 && tokens[at + 1].text != "[" &&
                         !kernel.object.at("ProblemSize").is_array();
    return is_bare ? "(" + items + ")" : "[" + items + "]";
  }
  const auto* block = std::ranges::find(block_names, name);
  if (block == block_names.end()) return std::nullopt;
  return usual_blocks[block - block_names.begin()];
}

std::optional<std::string> axis_size(const T1Kernel& kernel, const char* key, std::size_t axis) {
  const auto sizes = kernel.object.optional(key, t1_object);
  if (!sizes || !sizes->has(axis_keys[axis])) return std::nullopt;
  return kernel.count(sizes->at(axis_keys[axis]), sizes->place(axis_keys[axis]));
}

std::vector<std::string> counts(const T1Kernel& kernel, const std::string& key) {
  if (kernel.object.has(key) && kernel.object.at(key).is_null()) return {};
  return kernel.object.list(
      key, [&](const Json& json, const std::string& place) { return kernel.count(json, place); });
}

std::vector<std::string> divisors(const T1Kernel& kernel, std::size_t axis) {
  return counts(kernel, std::string("GridDiv") + axis_keys[axis]);
}

/// Kernel Tuner never reads GlobalSize, so its files hold anything there. KTT reads nothing else.
bool follows_problem_size(const T1Kernel& kernel) {
  if (kernel.problem_size.empty()) return false;
  bool suits_kernel_tuner = kernel.lists.contains(block_names[0]);
  for (std::size_t axis = 0; axis < axis_keys.size(); ++axis) {
    if (!divisors(kernel, axis).empty()) return true;
  }
  for (std::size_t axis = 0; axis < axis_keys.size(); ++axis) {
    // Without a divisor, ProblemSize cannot say that a work-item takes a tile.
    const Expression global(axis_size(kernel, "GlobalSize", axis).value_or("1"));
    for (const std::string& name : global.names()) {
      if (std::ranges::count(block_names, name) == 0) suits_kernel_tuner = false;
    }
  }
  return suits_kernel_tuner || !kernel.object.has("GlobalSize");
}

bool counts_groups(const JsonObject& kernel) {
  const std::string type = kernel.optional("GlobalSizeType", read_string).value_or("OpenCL");
  if (loose_name(type) == "opencl") return false;
  if (loose_name(type) == "cuda" || loose_name(type) == "vulkan") return true;
  throw kernel.error(unknown_name("GlobalSizeType", type, {"OpenCL", "CUDA", "Vulkan"}).what());
}

void add_ranges(const T1Kernel& kernel, Json& launch) {
  const bool by_problem_size = follows_problem_size(kernel);
  if (!by_problem_size) {
    for (const char* key : {"GlobalSize", "LocalSize"}) {
      kernel.object.required(key, t1_object).at("X");
    }
  }
  std::vector<std::string> global;
  std::vector<std::string> local;
  std::size_t dimensions = 1;
  for (std::size_t axis = 0; axis < axis_keys.size(); ++axis) {
    const std::string group =
        axis_size(kernel, "LocalSize", axis)
            .value_or(by_problem_size ? kernel.count(block_names[axis], "") : "1");
    std::string extent = "1";
    if (by_problem_size) {
      if (axis < kernel.problem_size.size()) extent = kernel.problem_size[axis];
      std::vector<std::string> factors = divisors(kernel, axis);
      if (factors.empty()) factors = {group};
      global.push_back(
          fmt::format("ceil_div({}, ({})) * ({})", extent, fmt::join(factors, ") * ("), group));
    } else {
      extent = axis_size(kernel, "GlobalSize", axis).value_or("1");
      global.push_back(counts_groups(kernel.object) ? fmt::format("({}) * ({})", extent, group)
                       : kernel.problem_size.empty()
                           ? extent
                           : fmt::format("round_up({}, {})", extent, group));
    }
    local.push_back(group);
    if (extent != "1" || group != "1") dimensions = axis + 1;
  }
  global.resize(dimensions);
  local.resize(dimensions);
  launch["global"] = global;
  launch["local"] = local;
}

}  // namespace

std::string T1Kernel::count(const Json& json, const std::string& place) const {
  const std::string text = read_expression(json, place).text();
  const std::vector<Token> tokens = split(text);
  std::string plain;
  std::size_t copied = 0;
  bool may_be_real = false;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const Token& token = tokens[at];
    may_be_real = may_be_real || token.text == "/" || !token.literal.is_integer();
    if (token.kind != Token::Kind::name) continue;
    if (const std::optional<std::string> other = replacement(*this, tokens, at)) {
      plain.append(text, copied, token.offset - copied).append(*other);
      copied = token.offset + token.text.size();
    }
  }
  plain.append(text, copied);
  // Both tuners cut a real number short.
  const Expression expression = read_expression(may_be_real ? "int(" + plain + ")" : plain, place);
  check_expression(expression, place, names_of(lists));
  if (!expression.names().empty()) return expression.text();
  return at_place(place, [&] { return std::to_string(expression.evaluate({}).integer()); });
}

std::string T1Kernel::find_file(const JsonObject& owner, const std::string& key) const {
  const fs::path file = owner.required(key, read_string);
  // Kernel Tuner looks in these places.
  std::error_code missing;
  for (const fs::path& path : {file, ".." / file, fs::absolute(file, missing)}) {
    if (fs::is_regular_file(folder / path, missing)) return path;
  }
  throw Error(owner.place(key) + ": there is no file " + (folder / file).string() +
              "; put it there, or mend the path");
}

Json translate_t1_kernel(const JsonObject& file, const Scope& lists, const fs::path& folder) {
  T1Kernel kernel{file.required("KernelSpecification", t1_object), lists, folder};
  const JsonObject& object = kernel.object;
  if (const std::string language = object.required("Language", read_string);
      loose_name(language) != "opencl") {
    throw Error(object.place("Language") + ": it is " + language +
                ", and only OpenCL kernels can be tuned; port the kernel");
  }
  if (object.has("Modifiers")) {
    throw object.error("'Modifiers' predates T1; write them into GlobalSize and LocalSize");
  }
  Json keys = {{"source", kernel.find_file(object, "KernelFile")}, {"buffers", Json::object()}};
  std::vector<std::string> options = object.list("CompilerOptions", read_string);
  std::erase(options, "");
  keys["options"] = options;
  kernel.problem_size = counts(kernel, "ProblemSize");
  Json launch = {{"kernel", object.required("KernelName", read_string)},
                 {"args", translate_t1_arguments(kernel, keys["buffers"])}};
  add_ranges(kernel, launch);
  keys["launches"] = Json::array({launch});
  return keys;
}

}  // namespace ocltune
