#include "ocltune/base/files.hpp"
#include "ocltune/draft/variants.hpp"
#include "ocltune/runtime/plan_json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

/// Makes the names of data files, and the commands, work from another folder. `way_back` leads from
/// there to the problem's own.
void move_paths(Json& json, const Problem& problem, const fs::path& way_back, bool names_data) {
  if (json.is_string() && names_data && problem.files.contains(json.get<std::string>())) {
    json = (way_back / json.get<std::string>()).lexically_normal().string();
  }
  if (!json.is_structured()) return;
  for (auto at = json.begin(); at != json.end(); ++at) {
    const std::string key = json.is_object() ? at.key() : "";
    if (key == "command" && at->is_array()) {
      at->insert(at->begin(), {"env", "-C", way_back.string()});
    } else {
      move_paths(*at, problem, way_back,
                 names_data || key == "fill" || key == "expect" || key == "bytes");
    }
  }
}

void refuse_replacing(const fs::path& file, const std::string& text) {
  std::error_code unknown;
  if (!fs::exists(fs::symlink_status(file, unknown))) return;
  if (fs::file_size(file, unknown) == text.size() && read_bytes(file, text.size()) == text) return;
  throw Error(file.string() + " exists; remove it, or name another folder with -o");
}

}  // namespace

fs::path write_rewritten(const Problem& problem, const fs::path& folder) {
  Json json = parse_json(read_text(problem.origin, 4 * mebibyte));
  if (!json.contains("launches")) {
    throw Error(problem.origin + ": only ocltune's own kind of problem file can be written again");
  }
  const fs::path file = folder / (fs::path(problem.origin).stem().string() + ".json");
  const fs::path source = fs::path(file).replace_extension(".cl");
  const Json plan = problem.plan;
  for (const char* key :
       {"name", "sizes", "parameters", "defines", "constraints", "default", "launches"}) {
    if (plan.contains(key) && !plan.at(key).empty()) json[key] = plan.at(key);
  }
  json["try_first"] = problem.plan.try_first;
  json.erase("rewrite");
  json.erase("$schema");
  json["source"] = source.filename().string();
  json["original_hash"] = problem.plan.generated.value().original_hash;
  const fs::path way_back = fs::proximate(problem.folder, fs::absolute(folder));
  move_paths(json, problem, way_back, false);
  json.erase("depends");
  for (const std::string& name : problem.folder_files)
    json["depends"].push_back((way_back / name).string());

  const std::string text = json_text(json, 2) + "\n";
  refuse_replacing(file, text);
  refuse_replacing(source, problem.source);
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw Error("cannot create " + folder.string() + ": " + failure.message());
  write_file(source, {problem.source});
  write_file(file, {text});
  return file;
}

}  // namespace ocltune
