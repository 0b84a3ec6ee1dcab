#include "ocltune/runtime/best_entry.hpp"

#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {

std::string source_hash(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  std::string kept;
  kept.reserve(source.size() + 1);
  while (!source.empty()) {
    std::string_view line = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(source.size(), line.size() + 1));
    line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
    if (!line.empty() && !line.starts_with("#line ")) kept.append(line).push_back('\n');
  }
  return content_hash(kept);
}

std::string launch_hash(const Plan& plan) {
  Json json = plan;
  json["scratch_counts"] = scratch_counts(plan);
  std::string text;
  for (const char* key : {"options", "defines", "launches", "scratch_counts"}) {
    text += json_text(json.at(key));
  }
  return content_hash(text);
}

std::string problem_id(const BestEntry& entry) {
  return content_hash(json_text({entry.plan.name, entry.source_hash, launch_hash(entry.plan),
                                 Json(entry.identity.parts), Json(entry.identity.headers)}));
}

}  // namespace ocltune
