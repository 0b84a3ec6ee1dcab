#include "ocltune/cli/problem_folder.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "ocltune/base/files.hpp"
#include "ocltune/draft/capture/profile.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

namespace fs = std::filesystem;

/// Users export their bests into the folder that they were tuned from.
bool holds_bests(const fs::path& file) {
  try {
    parse_bests_file(read_text(file, max_bests_file_bytes));
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool names_folder(const ProblemOptions& options) {
  // A folder that merely shares its name with a built-in problem does not hide it.
  const fs::path path = options.name;
  std::error_code missing;
  return fs::is_directory(path, missing) &&
         (std::ranges::count(built_in_names(), options.name) == 0 ||
          fs::exists(path / capture::own_folder, missing));
}

ProblemFolder open_folder(const ProblemOptions& options) {
  if (!options.sizes.empty() || options.input || options.states_goal()) {
    throw Error("--size, --input, --objective and --require are for one problem, not for a folder");
  }
  const capture::Profile profile = capture::read_profile(options.name);
  ProblemFolder folder{.report = {.name = options.name}};
  std::map<std::string, capture::ProfileLine> lines;
  for (const capture::RunProfile& run : profile.runs) {
    folder.report.device_ms += run.device_ms();
    folder.report.elapsed_ms += run.elapsed_ms;
    for (const capture::ProfileLine& line : run.lines) {
      lines[line.file].time_ms += line.time_ms;
      lines[line.file].device = line.device;
    }
  }
  std::vector<report::FolderPart>& parts = folder.report.parts;
  for (const fs::path& file : capture::problem_files(options.name)) {
    if (!holds_bests(file)) parts.push_back({file.filename(), lines[file.filename()].time_ms});
  }
  if (parts.empty()) {
    throw Error("the folder " + options.name + " holds no problem files; write some with: " +
                "ocltune capture -o " + options.name + " -- PROGRAM");
  }
  std::ranges::stable_sort(parts, std::greater(), &report::FolderPart::time_ms);
  for (const report::FolderPart& part : parts) {
    ProblemOptions& own = folder.options.emplace_back(options);
    own.name = fs::path(options.name) / part.file;
    if (own.device.empty()) own.device = lines[part.file].device;
  }
  return folder;
}

}  // namespace ocltune::cli
