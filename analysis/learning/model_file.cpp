#include "ocltune/analysis/learning/model_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {

NLOHMANN_JSON_SERIALIZE_ENUM(Combination::Kind, {{Combination::Kind::product, "product"},
                                                 {Combination::Kind::ratio, "ratio"},
                                                 {Combination::Kind::fill, "fill"},
                                                 {Combination::Kind::multiple, "multiple"}})
OCLTUNE_JSON_MEMBERS(Combination, kind, first, second)
OCLTUNE_JSON_MEMBERS(Variable, name, values, is_size)
OCLTUNE_JSON_MEMBERS(Warp, origin, mean, deviation, ceiling)
OCLTUNE_JSON_MEMBERS(Hyperparameters, weights, signal_variance, broad_weights, broad_variance,
                     noise_variance)
OCLTUNE_JSON_MEMBERS(DenseLayer, weights, biases)
OCLTUNE_JSON_MEMBERS(Subject, name, objective, plan, device, device_properties)

namespace {

constexpr std::string_view format_name = "ocltune-model";
constexpr std::size_t max_model_bytes = 1024 * mebibyte;
constexpr std::size_t max_process_rows = 10'000;

void require(bool holds, const char* what) {
  if (!holds) throw Error(what);
}

/// Applies `link` to each member that is stored as it is.
template <typename Model, typename Link>
void plain_members(Model& model, Link link) {
  link("variables", model.data.variables);
  link("error", model.error);
  link("offset", model.scale.offset);
  link("size_exponents", model.trend.exponents);
  link("low_factor", model.low_factor);
  link("high_factor", model.high_factor);
  link("warp", model.warp);
  link("hyperparameters", model.hyperparameters);
  link("process_combinations", model.process_combinations);
  link("process_targets", model.process_targets);
  link("tree_combinations", model.tree_combinations);
  link("is_boosted", model.is_boosted);
  link("guess_share", model.guess_share);
}

Json input_json(const std::vector<Variable>& variables, const Input& input) {
  Json values = Json::array();
  for (std::size_t i = 0; i < input.size(); ++i) values.push_back(value_of(variables[i], input[i]));
  return values;
}

Input read_input(const std::vector<Variable>& variables, const Json& values) {
  Input input;
  for (const Variable& variable : variables) {
    const auto value = values.at(input.size()).get<Value>();
    const auto level = std::ranges::find(variable.values, value) - variable.values.begin();
    require(level < std::ssize(variable.values), "a row holds an unknown value");
    input.push_back(variable.is_size ? value.number() : static_cast<double>(level));
  }
  return input;
}

// As text, a tree takes a fraction of the time and memory that a list of JSON numbers would.
std::string tree_text(const Tree& tree) {
  std::string text;
  for (const Tree::Node& node : tree.nodes) {
    if (node.feature >= 0) fmt::format_to(std::back_inserter(text), "{}<", node.feature);
    fmt::format_to(std::back_inserter(text), "{} ", node.value);
  }
  return text;
}

Tree read_tree(std::string_view text, std::size_t features) {
  Tree tree;
  std::vector<std::size_t> lacking_right;
  for (bool is_complete = false; !is_complete;) {
    const std::size_t space = text.find(' ');
    require(space != std::string_view::npos, "a tree is cut short");
    Tree::Node& node = tree.nodes.emplace_back();
    const std::size_t less = text.substr(0, space).find('<');
    if (less != std::string_view::npos) {
      std::from_chars(text.data(), text.data() + less, node.feature);
      require(static_cast<std::size_t>(node.feature) < features, "a tree uses an unknown feature");
    }
    std::from_chars(text.data() + (less + 1), text.data() + space, node.value);
    text.remove_prefix(space + 1);
    if (node.feature >= 0) {
      lacking_right.push_back(tree.nodes.size() - 1);
    } else if (lacking_right.empty()) {
      is_complete = true;
    } else {
      tree.nodes[lacking_right.back()].right = static_cast<std::uint32_t>(tree.nodes.size());
      lacking_right.pop_back();
    }
  }
  return tree;
}

Json model_json(const Subject& subject, const FittedModel& model) {
  Json json;
  json["subject"] = subject;
  plain_members(model, [&](const char* key, const auto& member) { json[key] = member; });
  json["network"] = model.network;
  Json rows = Json::array();
  for (const Dataset::Row& row : model.data.rows) {
    Json values = input_json(model.data.variables, row.point);
    values.push_back(status_name(row.status));
    values.push_back(row.has_cost() ? row.value : 0);
    rows.push_back(std::move(values));
  }
  Json process_rows = Json::array();
  for (const Input& input : model.process_inputs) {
    process_rows.push_back(input_json(model.data.variables, input));
  }
  std::vector<std::string> trees;
  trees.reserve(model.trees.size());
  for (const Tree& tree : model.trees) trees.push_back(tree_text(tree));
  // An ordered object copies its members as it grows, so the large ones get their places first.
  json["rows"] = json["process_rows"] = json["trees"] = nullptr;
  json["rows"] = std::move(rows);
  json["process_rows"] = std::move(process_rows);
  json["trees"] = trees;
  return json;
}

std::size_t count_features(const std::vector<Variable>& variables,
                           const std::vector<Combination>& combinations) {
  for (const Combination& combination : combinations) {
    for (const std::size_t index : {combination.first, combination.second}) {
      require(index < variables.size() && can_combine(variables[index]), "a feature is unknown");
    }
  }
  return CostFeatures(variables, combinations).features().size();
}

FittedModel read_fitted(const Json& json) {
  FittedModel model;
  plain_members(model, [&](const char* key, auto& member) { json.at(key).get_to(member); });
  const std::vector<Variable>& variables = model.data.variables;
  for (const Variable& variable : variables) {
    require(!variable.values.empty() &&
                (!variable.is_size || std::ranges::all_of(variable.values, is_valid_size)),
            "a variable has bad values");
  }
  for (const Json& row : json.at("rows")) {
    model.data.rows.push_back({read_input(variables, row),
                               parse_status(row.at(variables.size()).get<std::string>()),
                               row.at(variables.size() + 1).get<double>()});
  }
  for (const Json& row : json.at("process_rows")) {
    model.process_inputs.push_back(read_input(variables, row));
  }
  const std::size_t features = count_features(variables, model.process_combinations);
  require(model.hyperparameters.weights.size() == features &&
              model.hyperparameters.broad_weights.size() == features &&
              model.trend.exponents.size() == variables.size() &&
              model.process_targets.size() == model.process_inputs.size() &&
              model.process_inputs.size() <= max_process_rows,
          "its parts differ in length");
  // Version 1 has no network.
  model.network = json.value("network", Network());
  require(fits_together(model.network, features) && (model.network.empty() || model.is_boosted),
          "its network does not fit");
  const std::size_t tree_features = count_features(variables, model.tree_combinations) + 1;
  for (const Json& tree : json.at("trees")) {
    model.trees.push_back(read_tree(tree.get_ref<const std::string&>(), tree_features));
  }
  return model;
}

/// The first line says what the file is, and vouches for the second.
Json read_head(std::string_view text) {
  text = text.substr(0, 1000);
  Json head = Json::parse(text.substr(0, text.find('\n')), nullptr, false);
  if (!head.is_object() || head.value("format", Json()) != format_name) {
    throw Error("this is not a model; make one with: ocltune fit RECORDING -o MODEL");
  }
  if (const Json version = head.value("version", Json());
      version != 1 && version != model_file_version) {
    throw Error(
        fmt::format("the model has format version {}, and this ocltune reads up to version {}; "
                    "use a newer ocltune, or fit the model again",
                    version.dump(), model_file_version));
  }
  return head;
}

SavedModel parse_model(std::string_view text) {
  const Json head = read_head(text);
  const std::size_t line_end = std::min(text.find('\n'), text.size());
  std::string_view body = text.substr(std::min(line_end + 1, text.size()));
  body = body.substr(0, body.find_last_not_of("\r\n") + 1);
  const auto damaged = [](const std::exception& cause) {
    return Error(fmt::format("the model is damaged ({}); fit it again", cause.what()));
  };
  try {
    require(head.value("checksum", Json()) == content_hash(body), "it does not match its checksum");
    const Json json = Json::parse(body);
    return {json.at("subject").get<Subject>(), CostModel(read_fitted(json))};
  } catch (const Error& error) {
    throw damaged(error);
  } catch (const Json::exception& error) {
    throw damaged(error);
  }
}

}  // namespace

void write_model(const std::filesystem::path& file, const Subject& subject,
                 const FittedModel& model) {
  const std::string body = json_text(model_json(subject, model));
  const Json head = {
      {"format", format_name}, {"version", model_file_version}, {"checksum", content_hash(body)}};
  write_file(file, {json_text(head), "\n", body, "\n"});
}

SavedModel read_model(const std::filesystem::path& file) {
  const std::string text =
      read_text(file, max_model_bytes, [](std::string_view start, std::string_view piece) {
        if (start.size() == piece.size()) read_head(start);
      });
  return at_place(file.string(), [&] { return parse_model(text); });
}

}  // namespace ocltune
