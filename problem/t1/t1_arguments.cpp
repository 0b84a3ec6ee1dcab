#include <algorithm>
#include <map>

#include "ocltune/base/text.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/t1/t1_file.hpp"

namespace ocltune {
namespace {

/// The value of `key` as `choices` spell it, or the first of them without one.
std::string choice(const JsonObject& object, const std::string& key,
                   const std::vector<std::string>& choices) {
  const std::string given = object.optional(key, read_string).value_or(choices.front());
  for (const std::string& known : choices) {
    if (loose_name(known) == loose_name(given)) return known;
  }
  throw object.error(unknown_name(key, given, choices).what());
}

bool is_custom(const JsonObject& argument) {
  return loose_name(argument.required("Type", read_string)) == "custom";
}

/// T1's int8 is one byte, where OpenCL's is a vector. A custom type is held as its bytes.
ElementType element_type(const JsonObject& argument) {
  static const std::map<std::string, std::string> renamed = {
      {"bool", "uchar"},    {"int8", "char"},   {"uint8", "uchar"}, {"int16", "short"},
      {"uint16", "ushort"}, {"int32", "int"},   {"uint32", "uint"}, {"int64", "long"},
      {"uint64", "ulong"},  {"custom", "uchar"}};
  const std::string name = loose_name(argument.required("Type", read_string));
  return at_place(argument.place("Type"), [&] {
    return parse_element_type(renamed.contains(name) ? renamed.at(name) : name);
  });
}

Value fill_value(const JsonObject& object) {
  const Value value = Value::from_text(object.required("FillValue", read_value).text());
  require_kind(object.at("FillValue"), value.is_number(), object.place("FillValue"), "a number");
  return value;
}

/// KTT draws from 0 up to FillValue.
Json random_fill(const JsonObject& argument, Scalar scalar) {
  const double end = argument.has("FillValue") ? fill_value(argument).number() : 0;
  if (end == 0) return "random";
  if (is_real(scalar)) return {std::min(end, 0.0), std::max(end, 0.0)};
  const auto whole = static_cast<std::int64_t>(std::clamp(end, -1e18, 1e18));
  return end < 0 ? Json{std::min<std::int64_t>(whole, -1), 1}
                 : Json{0, std::max<std::int64_t>(whole, 2)};
}

/// A `fill`, or for a reference an `expect`.
Json content(const T1Kernel& kernel, const JsonObject& object, Scalar scalar, bool is_reference) {
  const std::string kind = choice(
      object, "FillType", {"Constant", "Random", "Generator", "BinaryRaw", "Script", "BinaryHDF"});
  if (kind == "Constant") {
    if (is_reference) return {{"formula", fill_value(object)}};
    return object.has("FillValue") ? fill_value(object) : 0;
  }
  if (kind == "Random" && !is_reference) return random_fill(object, scalar);
  if (kind == "BinaryRaw") {
    const std::string file = kernel.find_file(object, "DataSource");
    return file == "random" ? "./random" : file;
  }
  if (kind == "Generator") {
    const Expression formula = object.required("DataSource", read_expression);
    check_expression(formula, object.place("DataSource"), {"i"});
    return {{"formula", is_real(scalar) ? formula.text() : "int(" + formula.text() + ")"}};
  }
  const std::string cause = kind == "Script"   ? "a Script is never executed"
                            : kind == "Random" ? "no kernel can match a Random reference"
                                               : "HDF files are not read";
  throw Error(object.place("FillType") + ": " + cause + "; save the data raw, and use BinaryRaw");
}

std::string element_count(const T1Kernel& kernel, const JsonObject& argument) {
  const auto count = [&](const char* key) {
    return kernel.count(argument.at(key), argument.place(key));
  };
  return is_custom(argument) ? "(" + count("Size") + ") * " + count("TypeSize") : count("Size");
}

Json tolerance(const JsonObject& reference) {
  // Below this difference, KTT accepts any relative one.
  constexpr double negligible = 1e-4;
  const Json& threshold = reference.at("ValidationThreshold");
  require_kind(threshold, threshold.is_number() && threshold >= 0,
               reference.place("ValidationThreshold"), "a number that is not negative");
  const std::string method =
      choice(reference, "ValidationMethod",
             {"SideBySideComparison", "SideBySideRelativeComparison", "AbsoluteDifference"});
  if (method != "SideBySideRelativeComparison") return {{"absolute", threshold}};
  return {{"absolute", negligible}, {"relative", threshold}};
}

Json buffer_of(const T1Kernel& kernel, const JsonObject& argument) {
  const ElementType type = element_type(argument);
  Json buffer = {{"type", type.name()}, {"fill", content(kernel, argument, type.scalar, false)}};
  if (!argument.has("Size") && buffer["fill"].is_string() && buffer["fill"] != "random") {
    buffer["count"] =
        std::filesystem::file_size(kernel.folder / buffer["fill"].get<std::string>()) /
        type.bytes();
  } else {
    buffer["count"] = element_count(kernel, argument);
  }
  const std::string access = choice(argument, "AccessType", {"ReadWrite", "ReadOnly", "WriteOnly"});
  if (argument.has("Output") && argument.required("Output", read_value).truth()) {
    buffer["output"] = true;
  } else if (access != "ReadOnly") {
    buffer["scratch"] = true;
  }
  return buffer;
}

Json scalar_of(const T1Kernel& kernel, const JsonObject& argument) {
  if (is_custom(argument)) return {{"bytes", kernel.find_file(argument, "DataSource")}};
  if (argument.has("DataSource") && !argument.has("FillValue")) {
    throw argument.error("a Scalar is given by its 'FillValue'; add it");
  }
  return {{element_type(argument).name(), fill_value(argument)}};
}

void add_references(const T1Kernel& kernel, Json& buffers) {
  for (const JsonObject& reference : t1_objects(kernel.object, "ReferenceArguments")) {
    const std::string target = reference.required("TargetName", read_string);
    if (!buffers.contains(target)) {
      std::vector<std::string> names;
      for (const auto& buffer : buffers.items()) names.push_back(buffer.key());
      throw Error(reference.place("TargetName") + ": " +
                  unknown_name("Vector argument", target, names).what());
    }
    Json& buffer = buffers[target];
    const Scalar scalar = parse_element_type(buffer["type"].get<std::string>()).scalar;
    buffer.erase("scratch");
    buffer["output"] = true;
    buffer["expect"] = content(kernel, reference, scalar, true);
    if (reference.has("ValidationThreshold")) buffer["tolerance"] = tolerance(reference);
  }
}

/// Where the file names no result, all that the kernel may write is one.
void ensure_outputs(const T1Kernel& kernel, Json& buffers) {
  const auto has_output = [&] {
    return std::any_of(buffers.begin(), buffers.end(),
                       [](const Json& buffer) { return buffer.contains("output"); });
  };
  if (has_output()) return;
  for (Json& buffer : buffers) {
    if (buffer.erase("scratch") > 0) buffer["output"] = true;
  }
  if (has_output()) return;
  throw Error(kernel.object.place("Arguments") +
              ": no Vector is writable, so no result can be checked; set an AccessType");
}

}  // namespace

Json translate_t1_arguments(const T1Kernel& kernel, Json& buffers) {
  Json args = Json::array();
  for (const JsonObject& argument : t1_objects(kernel.object, "Arguments")) {
    argument.at("MemoryType");
    const std::string memory =
        choice(argument, "MemoryType", {"Scalar", "Vector", "Local", "Symbol"});
    if (memory == "Scalar") {
      args.push_back(scalar_of(kernel, argument));
    } else if (memory == "Local") {
      args.push_back({{"local", "(" + element_count(kernel, argument) + ") * " +
                                    std::to_string(element_type(argument).bytes())}});
    } else if (memory == "Vector") {
      std::string name = argument.optional("Name", read_string).value_or("");
      if (name.empty()) name = "argument" + std::to_string(args.size());
      if (buffers.contains(name)) {
        throw argument.error("the name " + in_quotes(name) + " is given twice; change one");
      }
      buffers[name] = buffer_of(kernel, argument);
      args.push_back(name);
    } else {
      throw argument.error("OpenCL has no Symbol; pass it as a Vector or a Scalar");
    }
  }
  add_references(kernel, buffers);
  ensure_outputs(kernel, buffers);
  return args;
}

}  // namespace ocltune
