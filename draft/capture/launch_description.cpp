#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "ocltune/draft/capture/captured_problem.hpp"
#include "ocltune/runtime/images.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::capture {
namespace {

using Kind = ArgumentForm::Kind;

/// The size that tells apart samples whose other sizes may be equal.
constexpr const char* sample_size = "sample";

/// A float's value has many digits as a double, of which few are needed to get it back.
Json readable(Scalar scalar, const Value& value) {
  if (scalar != Scalar::f32) return value;
  const Value shortest = Value::from_text(fmt::format("{}", static_cast<float>(value.number())));
  return encode(scalar, shortest) == encode(scalar, value) ? shortest : value;
}

Json sampler_json(const ArgumentForm& form) {
  static constexpr std::array modes = {"none", "clamp_to_edge", "clamp", "repeat",
                                       "mirrored_repeat"};
  const std::size_t mode = form.details[1] - CL_ADDRESS_NONE;
  if (mode >= modes.size()) throw Error("it takes a sampler with a vendor's own addressing");
  return {{"normalized", form.details[0] != 0},
          {"addressing", modes[mode]},
          {"filter", form.details[2] == CL_FILTER_LINEAR ? "linear" : "nearest"}};
}

ImageSpec pixels_of(const ArgumentForm& form) {
  const std::optional<ImageSpec> spec =
      image_spec_for({static_cast<cl_channel_order>(form.details[1]),
                      static_cast<cl_channel_type>(form.details[2])});
  if (!spec) throw Error("it takes an image in a format that a problem file cannot state");
  return *spec;
}

using StatedExtents = std::array<Json, std::tuple_size_v<Extents>>;

Json image_json(const ArgumentForm& form, const StatedExtents& extents) {
  const std::size_t type = form.details[0];
  const auto& [width, height, depth, layers] = extents;
  const ImageSpec spec = pixels_of(form);
  Json json = {{"type", spec.type.name()}, {"image", Json::array({width})}};
  const bool is_volume = type == CL_MEM_OBJECT_IMAGE3D;
  if (is_volume || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
    json["image"].push_back(height);
  }
  if (is_volume) json["image"].push_back(depth);
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY) {
    json["layers"] = layers;
  }
  if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) json["image_buffer"] = true;
  if (spec.pixels.normalized) json["normalized"] = true;
  if (!spec.pixels.channel_order.empty()) json["channel_order"] = spec.pixels.channel_order;
  if (!spec.pixels.packed.empty()) json["packed"] = spec.pixels.packed;
  return json;
}

class Describer {
 public:
  explicit Describer(const CapturedProblem& problem)
      : problem_(problem),
        layout_(problem.record.layout),
        samples_(problem.samples.chosen),
        timed_(samples_.front().launch),
        sizes_(samples_.size(), Json::object()) {}

  LaunchDescription describe() {
    // Timed samples differ in their ranges, and a rule must not tell them apart by a mere number.
    const bool has_checks = std::ranges::count(samples_, 0, &ChosenSample::weight_ms) > 0;
    for (std::size_t at = 0; has_checks && at < samples_.size(); ++at) {
      sizes_[at][sample_size] = samples_[at].weight_ms > 0 ? 0 : at;
    }
    LaunchDescription description;
    Json& launch = description.launch;
    launch["kernel"] = problem_.record.kernel;
    launch["args"] = Json::array();
    for (std::size_t index = 0; index < layout_.size(); ++index) {
      launch["args"].push_back(argument(index));
      StatedExtents extents;
      if (layout_[index].kind == Kind::image) {
        extents = extents_of(index);
        for (const Json& extent : extents) description.extents.push_back(extent);
      }
      if (is_region(index)) description.buffers[name_of(index)] = buffer(index, extents);
    }
    launch["global"] = range(Number::Part::global, "global");
    if (!problem_.record.local.empty()) launch["local"] = problem_.record.local;
    const Json offset = range(Number::Part::offset, "offset");
    if (std::ranges::any_of(offset, [](const Json& start) { return start != 0; })) {
      launch["offset"] = offset;
    }
    description.sizes = sizes_.front();
    for (std::size_t at = 1; at < samples_.size(); ++at) description.samples.push_back(sample(at));
    description.exact = exact_;
    description.data_files = data_files_;
    return description;
  }

 private:
  const std::string& name_of(std::size_t index) const {
    return problem_.traits.parameters[index].name;
  }
  bool is_region(std::size_t index) const {
    return layout_[index].is_memory() && layout_[index].region == index;
  }

  /// Adds a size with its value at each sample, and returns its name.
  std::string add_size(std::string name, const std::function<Json(const LaunchValues&)>& value) {
    const auto is_macro = [&](const auto& macro) { return macro.first == name; };
    while (name == sample_size || name == "device" || sizes_.front().contains(name) ||
           std::ranges::any_of(problem_.traits.macros, is_macro)) {
      name += '_';
    }
    for (std::size_t at = 0; at < samples_.size(); ++at)
      sizes_[at][name] = value(samples_[at].launch);
    return name;
  }

  bool changes(const Number& number) const {
    return std::ranges::count(problem_.samples.changing, number) > 0;
  }

  Json number(const Number& number, const std::string& name) {
    const auto value = [&](const LaunchValues& launch) {
      return readable(number.scalar, number.in(launch).value());
    };
    if (!changes(number)) return value(timed_);
    const std::string size = add_size(name, value);
    if (std::ranges::count(problem_.samples.exact, number) > 0) exact_.insert(size);
    return size;
  }

  StatedExtents extents_of(std::size_t image) {
    static constexpr std::array names = {"_width", "_height", "_depth", "_layers"};
    StatedExtents extents;
    for (std::size_t lane = 0; lane < extents.size(); ++lane) {
      extents[lane] = number({Number::Part::extents, image, lane}, name_of(image) + names[lane]);
    }
    return extents;
  }

  Json range(Number::Part part, const std::string& name) {
    Json sizes = Json::array();
    for (std::size_t axis = 0; axis < timed_.global.size(); ++axis) {
      sizes.push_back(number({part, axis}, name + "_" + "xyz"[axis]));
    }
    return sizes;
  }

  Json argument(std::size_t index) {
    const ArgumentForm& form = layout_[index];
    const std::vector<unsigned char>& bytes = timed_.values[index];
    const ParameterTraits& parameter = problem_.traits.parameters[index];
    if (form.kind == Kind::sampler) return {{"sampler", sampler_json(form)}};
    if (form.is_memory()) {
      if (form.offset == 0) return name_of(form.region);
      return {{"buffer", name_of(form.region)},
              {"offset", form.offset / type_of(form.region).bytes()}};
    }
    if (parameter.is_pointer) {
      if (std::ranges::all_of(bytes, std::logical_not())) return nullptr;
      throw Error("'" + parameter.name + "' is memory that was made through an extension");
    }
    if (form.kind == Kind::empty) {
      return {{"local", number({Number::Part::extents, index}, parameter.name + "_bytes")}};
    }
    const std::vector<Number> lanes = lanes_of(index, problem_.traits, timed_);
    const auto lane_changes = [&](const Number& lane) { return changes(lane); };
    if (lanes.empty() || (parameter.is_struct && std::ranges::none_of(lanes, lane_changes))) {
      return {{"bytes", bytes}};
    }
    Json values = Json::array();
    for (const Number& lane : lanes) {
      const std::string suffix = lanes.size() > 1 ? fmt::format("_{}", lane.lane) : "";
      values.push_back(number(lane, parameter.name + suffix));
    }
    if (parameter.is_struct) return {{"words", values}};
    return {{parameter.element->name(), lanes.size() > 1 ? values : values.front()}};
  }

  std::size_t bytes_of(std::size_t region, const LaunchValues& launch) const {
    std::size_t bytes = 0;
    for (std::size_t index = region; index < layout_.size(); ++index) {
      if (!layout_[index].is_memory() || layout_[index].region != region) continue;
      bytes = std::max(bytes, layout_[index].offset + launch.memory_bytes[index]);
    }
    return bytes;
  }

  /// The kernel's own, where every argument in the region agrees and every size is a multiple.
  ElementType type_of(std::size_t region) const {
    const ElementType plain{Scalar::u8};
    const ElementType type = problem_.traits.parameters[region].element.value_or(plain);
    for (std::size_t index = region; index < layout_.size(); ++index) {
      if (!layout_[index].is_memory() || layout_[index].region != region) continue;
      const ElementType own = problem_.traits.parameters[index].element.value_or(plain);
      if (own.name() != type.name() || layout_[index].offset % type.bytes() != 0) return plain;
    }
    const bool divides = std::ranges::all_of(samples_, [&](const RecordedSample& sample) {
      return bytes_of(region, sample.launch) % type.bytes() == 0;
    });
    return divides ? type : plain;
  }

  Json plain_buffer(std::size_t region) {
    const ElementType type = type_of(region);
    const auto count = [&](const LaunchValues& launch) {
      return Json(bytes_of(region, launch) / type.bytes());
    };
    const bool differs = std::ranges::any_of(samples_, [&](const RecordedSample& sample) {
      return count(sample.launch) != count(timed_);
    });
    return {{"type", type.name()},
            {"count", differs ? Json(add_size(name_of(region) + "_count", count)) : count(timed_)}};
  }

  std::string data_path(const std::vector<std::string>& raw_names, std::size_t region) {
    const ArgumentForm& form = layout_[region];
    const ElementType type = form.kind == Kind::image ? pixels_of(form).type : type_of(region);
    return data_files_.emplace_back(DataFile{raw_names[region], type.scalar}).path();
  }

  Json buffer(std::size_t region, const StatedExtents& extents) {
    const ArgumentForm& form = layout_[region];
    Json json = form.kind == Kind::image ? image_json(form, extents) : plain_buffer(region);
    if (!problem_.unfilled.contains(region)) json["fill"] = data_path(samples_[0].before, region);
    if (!problem_.outputs.contains(region)) return json;
    json["expect"] = data_path(samples_[0].after, region);
    if (problem_.comparison == Comparison::exact) json["tolerance"] = 0;
    if (problem_.unordered.contains(region)) json["compare"] = "unordered";
    if (problem_.comparison == Comparison::none) json["compare"] = 0;
    return json;
  }

  Json sample(std::size_t at) {
    const ChosenSample& sample = samples_[at];
    Json json = {{"sizes", sizes_[at]}};
    if (sample.weight_ms > 0) {
      const double weight = sample.weight_ms / samples_[0].weight_ms;
      json["weight"] = Value::from_text(fmt::format("{:.2g}", weight));
    }
    for (std::size_t region = 0; region < layout_.size(); ++region) {
      if (!is_region(region)) continue;
      if (!problem_.unfilled.contains(region) &&
          sample.before[region] != samples_[0].before[region]) {
        json["fill"][name_of(region)] = data_path(sample.before, region);
      }
      if (problem_.outputs.contains(region) && !sample.after.empty()) {
        json["expect"][name_of(region)] = data_path(sample.after, region);
      }
    }
    return json;
  }

  const CapturedProblem& problem_;
  const Layout& layout_;
  const std::vector<ChosenSample>& samples_;
  const LaunchValues& timed_;
  /// Of each sample.
  std::vector<Json> sizes_;
  std::set<std::string> exact_;
  std::vector<DataFile> data_files_;
};

}  // namespace

std::string DataFile::path() const {
  return fmt::format("{}/{}-{}.npy", data_folder, raw_name, scalar_name(scalar));
}

LaunchDescription describe_launches(const CapturedProblem& problem) {
  return Describer(problem).describe();
}

}  // namespace ocltune::capture
