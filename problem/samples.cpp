#include "ocltune/problem/samples.hpp"

#include <algorithm>

#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

std::map<std::string, std::string> read_files(const JsonObject& sample, const std::string& key,
                                              const std::vector<std::string>& buffers) {
  std::map<std::string, std::string> files;
  sample.for_each_member(key, [&](const std::string& name, const Json& json, const auto& place) {
    if (std::ranges::count(buffers, name) == 0) {
      throw Error(place + ": " +
                  unknown_name(key == "fill" ? "buffer" : "output", name, buffers).what());
    }
    files[name] = read_string(json, place);
  });
  return files;
}

double read_weight(const Json& json, const std::string& place) {
  require_kind(json, json.is_number() && json > 0, place, "a number above 0");
  return json.get<double>();
}

}  // namespace

std::vector<Sample> read_samples(const JsonObject& file, const std::vector<BufferSpec>& buffers) {
  std::vector<std::string> names;
  std::vector<std::string> outputs;
  for (const BufferSpec& buffer : buffers) {
    names.push_back(buffer.name);
    if (buffer.output) outputs.push_back(buffer.name);
  }
  std::vector<Scope> taken = {file.optional("sizes", read_sizes).value_or(Scope())};
  return file.list("samples", [&](const Json& json, const std::string& place) {
    const JsonObject object(json, place, {"sizes", "weight", "fill", "expect"});
    Sample sample{object.required("sizes", read_sizes), read_files(object, "fill", names),
                  read_files(object, "expect", outputs),
                  object.optional("weight", read_weight).value_or(0)};
    if (file.has("sizes") && names_of(sample.sizes) != names_of(taken.front())) {
      throw object.error("'sizes' must give each of the problem's sizes, and no other");
    }
    if (std::ranges::count(taken, sample.sizes) > 0) {
      throw object.error(
          "the problem or another sample has these sizes; add a size that numbers them");
    }
    taken.push_back(sample.sizes);
    return sample;
  });
}

std::vector<Shape> shapes_of(const std::vector<Sample>& samples, const Scope& own_sizes) {
  std::vector<Shape> shapes;
  for (const Sample& sample : samples) {
    if (sample.weight > 0) shapes.push_back({sample.sizes, sample.weight});
  }
  if (!shapes.empty()) shapes.insert(shapes.begin(), {own_sizes});
  return shapes;
}

KernelDescription at_sample(KernelDescription description, const Scope& sizes) {
  const auto sample = std::ranges::find(description.samples, sizes, &Sample::sizes);
  if (sample == description.samples.end()) return description;
  description.is_at_sample = true;
  for (BufferSpec& buffer : description.buffers) {
    if (const auto file = sample->fills.find(buffer.name); file != sample->fills.end()) {
      buffer.fill = {.kind = Fill::Kind::file, .file = file->second};
    }
    if (const auto file = sample->expects.find(buffer.name); file != sample->expects.end()) {
      buffer.expect = {.kind = Fill::Kind::file, .file = file->second};
    } else if (buffer.expect.kind == Fill::Kind::file) {
      buffer.expect = {};
    }
  }
  return description;
}

}  // namespace ocltune
