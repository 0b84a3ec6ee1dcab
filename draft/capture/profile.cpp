#include "ocltune/draft/capture/profile.hpp"

#include <algorithm>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::capture {

namespace fs = std::filesystem;

OCLTUNE_JSON_MEMBERS(ProfileLine, kernel, shape, device, launches, time_ms, file, note)
OCLTUNE_JSON_MEMBERS(RunProfile, command, elapsed_ms, lines)
OCLTUNE_JSON_MEMBERS(WrittenProblem, name, source_folder, hash)
OCLTUNE_JSON_MEMBERS(Profile, runs, written)

namespace {

fs::path profile_file(const fs::path& folder) { return folder / own_folder / "profile"; }

}  // namespace

double RunProfile::device_ms() const {
  double sum = 0;
  for (const ProfileLine& line : lines) sum += line.time_ms;
  return sum;
}

Profile read_profile(const fs::path& folder) {
  const fs::path file = profile_file(folder);
  if (std::error_code missing; !fs::exists(file, missing)) return {};
  try {
    return parse_json(read_text(file, 256 * mebibyte));
  } catch (const std::exception& error) {
    throw Error(file.string() + " cannot be read (" + error.what() +
                "); delete it, and capture again");
  }
}

void write_profile(const fs::path& folder, const Profile& profile) {
  write_file(profile_file(folder), {json_text(profile, 1), "\n"});
}

std::vector<fs::path> problem_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& file = entry.path();
    const bool is_hidden = file.filename().string().starts_with('.');
    if (file.extension() == ".json" && !is_hidden && entry.is_regular_file()) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace ocltune::capture
